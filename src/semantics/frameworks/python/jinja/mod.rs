//! Knows the templates of Django and Jinja, whose syntax is nearly the same.
//!
//! | Job | Files |
//! |---|---|
//! | Reading a template | `statements`, `expressions`, `tokens` |
//! | The calls and classes that render one | `calls`, `classes` |
//! | The variables that they give it | `context` |
//! | A project's own tags, filters and globals | `library` |

mod calls;
mod classes;
mod context;
mod expressions;
mod library;
mod statements;
mod tokens;

pub use statements::read_template;

use crate::semantics::extract::Render;
use crate::semantics::frameworks::reading::Hooks;
use crate::semantics::frameworks::{Framework, is_among};

pub static JINJA: Framework = Framework {
    // A view often gets its base class or its `templates` object from the project's own modules.
    is_ambient: true,
    hooks: Hooks {
        class: classes::visit,
        call: calls::visit,
        function: library::visit_function,
        file: library::visit_file,
        ..Hooks::NONE
    },
    ..Framework::new("jinja", "jinja2", "jinja2")
};

/// The folders of the templates that well-known packages bring along, and that a project only overrides.
const SUPPLIED_FOLDERS: &str = "admin registration account socialaccount rest_framework django security wagtailadmin";

/// The name of a template, as a pattern for the linker.
#[derive(Clone)]
struct TemplateName {
    pattern: String,
    is_optional: bool,
}

impl TemplateName {
    fn of(name: &str) -> Self {
        let mut pattern = format!("templates/{name}|jinja2/{name}|template/{name}|./{name}");
        let mut is_optional = false;
        // A name with a folder is telling enough to be looked for anywhere.
        if let Some((folder, _)) = name.split_once('/') {
            pattern = format!("{pattern}|{name}");
            is_optional = is_among(SUPPLIED_FOLDERS, folder);
        }
        Self { pattern, is_optional }
    }

    fn render(&self) -> Render<'_> {
        Render { is_optional: self.is_optional, ..Render::of(&self.pattern) }
    }
}

/// The name under which every template finds a filter. No variable can have it.
fn filter_name(name: &str) -> String {
    format!("<|{name}>")
}

fn tag_name(name: &str) -> String {
    format!("<%{name}>")
}
