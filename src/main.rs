//! Starts the `sdl` command. All of its work is in the library, where tests and fuzz targets can reach it.
fn main() -> std::process::ExitCode {
    // SAFETY: nothing else has run.
    unsafe { sdl::run() }
}
