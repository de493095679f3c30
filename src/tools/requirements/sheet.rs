//! A reply of several lists, whose text comes a page at a time and ends with what to call next.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::error::Result;
use crate::store::index::Index;
use crate::tools::arguments::{self, within};
use crate::tools::page::line;
use crate::tools::{Reply, Session, Tool, fits};

#[derive(Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// The most entries in each list.
    limit: Option<usize>,
    /// From the previous page.
    cursor: Option<String>,
}

pub struct Advice {
    hint: String,
    /// A tool and its arguments, as this client calls it.
    next: Option<(String, Value)>,
}

pub struct Sheet(Vec<String>);

impl Paging {
    pub fn limit(&self, usual: usize) -> Result<usize> {
        within("limit", self.limit.unwrap_or(usual), 1..=100_000)
    }
}

impl Advice {
    pub(super) fn new(session: &Session, hint: impl Into<String>, next: Option<(&Tool, Value)>) -> Self {
        let spell = |(tool, arguments): (_, Value)| {
            let (name, arguments) = session.listing.spell(tool, arguments.as_object().cloned().unwrap_or_default());
            (name, arguments.into())
        };
        Self { hint: hint.into(), next: next.map(spell) }
    }

    pub fn added_to(&self, mut result: Value) -> Value {
        result["hint"] = self.hint.clone().into();
        result["next"] =
            self.next.as_ref().map(|(tool, arguments)| json!({"tool": tool, "arguments": arguments})).into();
        result
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.hint)?;
        self.next.iter().try_for_each(|(tool, arguments)| write!(f, " Next: {tool} {arguments}"))
    }
}

impl Sheet {
    pub fn new(heading: String) -> Self {
        Self(vec![heading])
    }

    pub fn line(&mut self, text: String) {
        self.0.push(text);
    }

    /// An empty list is left out.
    pub fn list(&mut self, label: &str, total: usize, entries: impl Iterator<Item = String>) {
        let entries: Vec<String> = entries.map(|entry| format!("  {entry}")).collect();
        match entries.len() {
            0 => {}
            shown if shown < total => self.line(format!("{label}, {shown} of {total}; a higher limit shows more:")),
            _ => self.line(format!("{label}:")),
        }
        self.0.extend(entries);
    }

    pub fn whole(&self) -> String {
        self.0.iter().map(line).collect()
    }

    pub fn reply(self, index: &Index, result: Value, advice: &Advice, paging: &Paging) -> Result<Reply> {
        let (start, ending) = (arguments::offset(index, paging.cursor.as_deref())?, line(advice.to_string()));
        let mut text = String::new();
        for (at, next) in self.0.iter().map(line).enumerate().skip(start) {
            if !fits(&text, &(next.clone() + &ending)) {
                text += &format!(
                    "{} more lines; for more, cursor \"{}\"\n",
                    self.0.len() - at,
                    arguments::cursor(index, at)
                );
                break;
            }
            text += &next;
        }
        Ok(Reply::new(index, text + &ending, advice.added_to(result)))
    }
}
