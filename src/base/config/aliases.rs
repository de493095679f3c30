//! Reads the `[aliases]` table of `sdl.toml`, which says where imports lead that no project file explains.
//!
//! Invariant: an alias that has been checked leads to a path inside the tree, whatever follows it in an import.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::paths;

/// The start of an import, to the file or folder that it stands for, from the root of the tree.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Aliases(BTreeMap<String, String>);

impl Aliases {
    /// Brings each alias into its plain form, or says what is wrong with one.
    pub(super) fn checked(&self) -> Result<Self, String> {
        let mut aliases = BTreeMap::new();
        for (written_name, written_path) in &self.0 {
            let explain = |fault: &str| format!("the alias `{written_name}` {fault}");
            let name = plain_name(written_name).map_err(explain)?;
            let path = plain_path(written_path).map_err(explain)?;
            if aliases.insert(name.to_owned(), path).is_some() {
                return Err(explain(&format!("is a second alias for `{name}`; keep one of them")));
            }
        }
        Ok(Self(aliases))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The path that an import means, by the longest alias that it starts with. `separator` stands between the parts
    /// of a module's name.
    pub fn path_of(&self, specifier: &str, separator: char) -> Option<String> {
        if self.is_empty() {
            return None;
        }
        let mut name = specifier;
        loop {
            if let Some(path) = self.0.get(name) {
                return paths::join(path, &specifier[name.len()..].replace(separator, "/"));
            }
            name = &name[..name.rfind(separator)?];
        }
    }
}

/// People bring `@/*` from TypeScript and `@/` from import maps. Both mean `@`.
fn without_wildcard(text: &str) -> &str {
    text.strip_suffix("/*").unwrap_or(text).trim_end_matches('/')
}

fn plain_name(written: &str) -> Result<&str, &'static str> {
    let name = without_wildcard(written);
    if name.is_empty() {
        Err("has no name; write how the imports start, as in \"@app\" = \"web/src\"")
    } else if name.contains('*') {
        Err("has a `*`; an alias stands for the start of an import, and needs no pattern")
    } else if name.starts_with('.') {
        Err("starts with a dot; a relative import cannot have an alias")
    } else {
        Ok(name)
    }
}

fn plain_path(written: &str) -> Result<String, &'static str> {
    let path = without_wildcard(written);
    let has_drive_or_scheme = written.contains(":/") || written.contains(":\\");
    if written.starts_with('/') || written.starts_with("~/") || has_drive_or_scheme {
        Err("leads outside the tree; write a path from the folder of sdl.toml, such as \"web/src\"")
    } else if path.contains('\\') {
        Err("has a `\\` in its path; write `/` between folders")
    } else if path.contains('*') {
        Err("has a `*` in its path; name one file or folder")
    } else {
        paths::join("", path).ok_or("leads outside the tree; its path cannot go above the folder of sdl.toml")
    }
}

#[cfg(test)]
mod tests {
    use crate::base::config::Config;

    #[test]
    fn the_longest_alias_wins_and_only_whole_parts_match() {
        let aliases = Config::parse("[aliases]\n'@/*' = './web/*'\n'@/ui' = 'kit'\nshop = '.'").unwrap().aliases;
        assert_eq!(aliases.path_of("@/cart", '/').as_deref(), Some("web/cart"));
        assert_eq!(aliases.path_of("@/ui/button", '/').as_deref(), Some("kit/button"));
        assert_eq!(aliases.path_of("shop.carts.tax", '.').as_deref(), Some("carts/tax"));
        assert_eq!(aliases.path_of("shopping", '.'), None);
        assert_eq!(aliases.path_of("@/../../etc", '/'), None);
    }

    #[test]
    fn a_faulty_alias_is_named() {
        for line in ["a = '../x'", "a = '/x'", "a = 'C:\\x'", "a = 'x/*/y'", "'a*' = 'x'", "'./a' = 'x'", "'' = 'x'"] {
            let error = Config::parse(&format!("[aliases]\n{line}")).unwrap_err();
            assert!(error.to_string().contains("the alias `"), "{line}");
        }
    }
}
