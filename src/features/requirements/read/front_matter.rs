//! Reads the YAML between two `---` lines at the top of a Markdown document.
//!
//! Invariant: no text is lost. What is not taken as front matter stays in the body, and front matter that is not
//! valid still has its lines searched for IDs.

use serde_json::{Map, Value};

use super::outline::{self, Line, Outline};

/// The default stands for a document that has none.
#[derive(Default)]
pub struct FrontMatter {
    /// The offset at which the Markdown begins.
    pub body_start: usize,
    keys: Map<String, Value>,
}

impl FrontMatter {
    /// Also adds the lines and fields of the front matter to the outline.
    pub fn read(outline: &mut Outline, text: &str) -> Self {
        let Some(closing) = closing_line(text) else { return Self::default() };
        let yaml = &text[..closing.offset];
        let keys = match serde_saphyr::from_str::<Option<Map<String, Value>>>(yaml) {
            Ok(keys) => keys.unwrap_or_default(),
            Err(_) if has_id_key(yaml) => {
                let cause = "its front matter is not valid YAML; put quotes around values with a colon";
                outline.unreadable.push((1, cause.into()));
                Map::new()
            }
            // The two lines are horizontal rules, with ordinary text between them.
            Err(_) => return Self::default(),
        };
        outline.add_lines(0, yaml);
        for (key, value) in &keys {
            match value {
                Value::String(string) => outline.add_field(0, key, string),
                Value::Number(number) => outline.add_field(0, key, &number.to_string()),
                _ => {}
            }
        }
        Self { body_start: closing.end(), keys }
    }

    /// The value of a key, if it is a string. The key may be written in any letter case.
    pub fn string(&self, wanted: &str) -> Option<&str> {
        let (_, value) = self.keys.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted))?;
        value.as_str()
    }
}

/// The line that ends the front matter, if the document opens with any.
fn closing_line(text: &str) -> Option<Line<'_>> {
    let mut lines = outline::lines(0, text);
    if lines.next()?.text.trim_end() != "---" {
        return None;
    }
    lines.find(|line| matches!(line.text.trim_end(), "---" | "..."))
}

fn has_id_key(yaml: &str) -> bool {
    yaml.lines().any(|line| line.to_lowercase().starts_with("id:"))
}
