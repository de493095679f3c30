//! Says which changes break the users of Python code.

use super::compatibility::COMPATIBILITY;
use super::excuses::EXCUSES;
use super::surface::SURFACE;
use crate::semantics::lang::api::DECLARE_OR_ALIAS;
use crate::semantics::lang::usage::{TrustedErrors, Usage};
use crate::semantics::lang::{Address, Api, TestSetup};

pub static API: Api = Api {
    compatibility: COMPATIBILITY,
    surface: SURFACE,
    address: Address::File,
    arguments_can_be_named: true,
    // Annotations are hints, which nothing checks when the code runs.
    checks_parameter_types: false,
    decorators_change_parameters: true,
    body_shows_result: true,
    // Django and Flask call the `get` or `post` of a view class.
    has_view_classes: true,
    test_setup: Some(PYTEST_SETUP),
    unresolved_import_remedy: DECLARE_OR_ALIAS,
    usage: Usage { excuses: EXCUSES, shares_packages: false, trusted_errors: TrustedErrors::All, ..Usage::DEFAULT },
    ..Api::DEFAULT
};

/// pytest loads each `conftest.py` above a test, and runs every `@fixture(autouse=True)` in it.
const PYTEST_SETUP: TestSetup =
    TestSetup { file_name: "conftest.py", automatic_marker: "autouse", test_extension: "py" };
