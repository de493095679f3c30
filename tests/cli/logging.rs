//! `-v` and `SDL_LOG` say where a command spent its time, and why it failed.

use crate::sandbox::Sandbox;

const FILE: [(&str, &str); 1] = [("a.py", "def f(): pass\n")];

/// Runs sdl with `SDL_LOG` set to `setting`, and gives what it wrote to standard error.
fn log_of(sandbox: &Sandbox, setting: &str, arguments: &str) -> String {
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_sdl"));
    let output = command.env("SDL_LOG", setting).args(arguments.split_whitespace()).output().unwrap();
    String::from_utf8(output.stderr).unwrap()
}

fn has_time_of(log: &str, phase: &str) -> bool {
    log.lines().any(|line| line.contains(&format!(" {phase}")) && line.contains("time.busy="))
}

#[test]
fn each_phase_of_a_build_is_logged_with_its_time() {
    let repository = Sandbox::repository(&FILE);
    let log = log_of(&repository, "", "build -v");
    for phase in ["list", "parse", "link", "publish"] {
        assert!(has_time_of(&log, phase), "no {phase} in:\n{log}");
    }
    assert!(!log_of(&repository, "", "build").contains("time.busy"));
}

#[test]
fn the_log_leaves_the_result_as_it_is() {
    let repository = Sandbox::repository(&FILE);
    repository.sdl("build");
    assert_eq!(repository.sdl("-v card f"), repository.sdl("card f"));
}

#[test]
fn sdl_log_chooses_by_module() {
    let repository = Sandbox::repository(&FILE);
    repository.commit(&[("a.py", "def f(x): pass\n")]);
    let log = log_of(&repository, "sdl::delta=info", "delta HEAD~1..HEAD");
    assert!(has_time_of(&log, "diff"), "{log}");
    assert!(!has_time_of(&log, "parse"), "{log}");
    assert!(log_of(&repository, "sdl=loud", "build").contains("SDL_LOG is not valid"));
}

#[test]
fn a_failure_is_logged_with_its_kind_and_cause() {
    let repository = Sandbox::repository(&FILE);
    assert!(log_of(&repository, "", "-v card f").contains("kind=usage"));

    let index = repository.index("");
    repository.write(&format!(".sdl/manifests/{index}.json"), "{");
    assert!(log_of(&repository, "", "-v card f").contains("kind=damaged-store"));

    repository.write("sdl.toml", "include = [");
    let log = log_of(&repository, "", "-v build");
    assert!(log.contains("kind=input") && log.contains("cause="), "{log}");
}
