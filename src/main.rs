use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(steprail::front::cli::run(std::env::args_os().collect()) as u8)
}
