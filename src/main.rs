use std::process::ExitCode;

fn main() -> ExitCode {
    // git2 runs nothing that a repository names. The `git` program does, and goes on deciding whom to trust.
    if steprail::base::git::is_trust_given_in_environment() {
        // SAFETY: it sets a C global, and no other thread has started.
        #[expect(unsafe_code, reason = "git2 has no other way to open a repository that only the environment trusts")]
        unsafe { git2::opts::set_verify_owner_validation(false) }.ok();
    }
    ExitCode::from(steprail::front::cli::run(std::env::args_os().collect()) as u8)
}
