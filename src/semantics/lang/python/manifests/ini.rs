//! Reads `setup.cfg`, and the INI files of pytest, tox and mypy.
//!
//! Invariant: a line that is indented further than its option goes on with that option's value.

use super::{Manifest, PRIVATE_CLASSIFIER, normalize};

/// The option that a line belongs to.
#[derive(Clone, Copy)]
struct Setting<'t> {
    section: &'t str,
    key: &'t str,
    indentation: usize,
}

pub fn read(text: &str, manifest: &mut Manifest) -> Result<(), String> {
    let mut section = None;
    let mut open: Option<Setting> = None;
    for (index, line) in text.lines().enumerate() {
        let content = line.trim();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        let indentation = line.len() - line.trim_start().len();
        if let Some(setting) = open
            && indentation > setting.indentation
        {
            read_value(setting, content, manifest);
        } else if let Some(header) = content.strip_prefix('[') {
            let Some((name, _)) = header.rsplit_once(']') else {
                return Err(format!("line {}: the name of a section has no closing `]`", index + 1));
            };
            section = Some(name);
            open = None;
        } else if let Some(section) = section
            && let Some((key, value)) = content.split_once(['=', ':'])
        {
            let setting = Setting { section, key: key.trim(), indentation };
            read_value(setting, value.trim(), manifest);
            open = Some(setting);
        } else {
            return Err(format!("line {}: expected `[section]`, or `name = value` inside a section", index + 1));
        }
    }
    Ok(())
}

/// Reads one line of a value.
fn read_value(setting: Setting, value: &str, manifest: &mut Manifest) {
    if value.is_empty() {
        return;
    }
    match (setting.section, setting.key) {
        ("metadata", "name") => manifest.name = Some(normalize(value)),
        // A version can also be `attr: shop.VERSION`.
        ("metadata", "version") if !value.contains(':') => manifest.version = Some(value.to_owned()),
        ("metadata", "classifiers") => manifest.is_private |= value.starts_with(PRIVATE_CLASSIFIER),
        ("options", "package_dir") => {
            for entry in value.split(',') {
                if let Some((package, folder)) = entry.split_once('=') {
                    manifest.place(package.trim(), folder.trim());
                }
            }
        }
        ("options.packages.find", "where") => manifest.place("", value),
        ("pytest" | "tool:pytest", "pythonpath") | ("mypy", "mypy_path") => {
            for root in value.split([' ', ',', ':']) {
                manifest.place("", root.trim_start_matches("$MYPY_CONFIG_FILE_DIR"));
            }
        }
        ("options", "install_requires" | "tests_require" | "setup_requires") | ("options.extras_require", _) => {
            // A semicolon divides requirements, but also sets one off from its condition.
            for requirement in value.split(';').filter(|part| !part.contains(['"', '\''])) {
                manifest.require(requirement);
            }
        }
        // In tox, a requirement can follow the names of the environments that it is for.
        (_, "deps") => manifest.require(value.split_once(": ").map_or(value, |(_, requirement)| requirement)),
        _ => {}
    }
}
