//! Knows what pytest, Gunicorn and the libraries for command lines call by its name.

use crate::base::kinds::Kind;
use crate::semantics::frameworks::{Declared, Framework, is_among};

const PYTEST_STEPS: &str = "setup_module teardown_module setup_function teardown_function setup_class teardown_class \
    setup_method teardown_method setUpModule tearDownModule load_tests";

/// A `conftest.py` or a plugin need not import pytest.
pub static PYTEST: Framework = Framework {
    is_ambient: true,
    calls: |symbol| symbol.name.starts_with("pytest_") || is_among(PYTEST_STEPS, symbol.name),
    ..Framework::new("pytest", "pytest", "pytest")
};

const GUNICORN_HOOKS: &str = "on_starting on_reload when_ready pre_fork post_fork post_worker_init worker_int \
    worker_abort pre_exec pre_request post_request child_exit worker_exit nworkers_changed on_exit ssl_context";

/// Its settings are a module that imports nothing of it.
pub static GUNICORN: Framework = Framework {
    is_ambient: true,
    calls: |symbol| symbol.path.contains("gunicorn") && is_among(GUNICORN_HOOKS, symbol.name),
    ..Framework::new("Gunicorn", "gunicorn", "gunicorn")
};

pub static CLICK: Framework = Framework { calls: is_command, ..Framework::new("click", "click typer", "click typer") };

fn is_command(symbol: &Declared) -> bool {
    let is_registration = |line: &str| [".command", ".group", ".callback"].iter().any(|call| line.contains(call));
    let mut decorators = symbol.code.lines().map(str::trim_start).filter(|line| line.starts_with('@'));
    symbol.kind == Kind::Function && decorators.any(is_registration)
}
