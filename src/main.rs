fn main() -> std::process::ExitCode {
    wikic::run()
}
