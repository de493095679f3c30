//! Knows how each framework writes the paths of its routes, so that no other file here has to tell them apart for it.

use crate::base::text;

const MAX_PATH_CHARS: usize = 1000;

pub struct Spelling {
    /// Whether a prefix and a path are put together as they are, with no slash added or dropped.
    joins_as_written: bool,
    /// Whether the path `/` under the prefix `/carts` gives `/carts/`.
    keeps_final_slash: bool,
    /// Whether round brackets mark a part that can be left out, as in `/top(/:page)`.
    pub brackets_optional_parts: bool,
}

impl Spelling {
    pub fn of(framework: &str) -> Self {
        Self {
            joins_as_written: matches!(framework, "django" | "fastapi" | "echo"),
            keeps_final_slash: matches!(
                framework,
                "flask" | "gin" | "net/http" | "actix" | "chi" | "fiber" | "gorilla" | "spring"
            ),
            brackets_optional_parts: framework == "rails",
        }
    }
}

/// Joins two parts of a URL's path as the framework does.
pub fn join(framework: &str, prefix: &str, rest: &str) -> String {
    let spelling = Spelling::of(framework);
    let joined = if spelling.joins_as_written || rest.is_empty() {
        [prefix, rest].concat()
    } else if rest == "/" && !spelling.keeps_final_slash {
        prefix.trim_end_matches('/').to_owned()
    } else {
        [prefix.trim_end_matches('/'), rest.trim_start_matches('/')].join("/")
    };
    text::clip(joined, MAX_PATH_CHARS)
}
