use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(steprail::cli::run(std::env::args_os().collect()) as u8)
}
