//! Turns arguments as clients send them into those of a tool's schema. [`names`] finds the argument that a name means,
//! and [`values`] gives a value the type that it should have.
//!
//! Invariant: only an empty value or a [known option of another server](names::is_idle) is dropped without a word. Any
//! other argument is used, named in the reply, or refused, so a slip in a name cannot pass for a call without it.

mod names;
mod places;
mod values;

use serde_json::Value;

use super::arguments::{SHOW_EXAMPLE, field_names};
use super::reply::fits;
use super::{JsonObject, Reply, Tool, lines, text_search};
use crate::base::error::{Error, Result};
use names::Place;
pub use places::make_paths_relative;
pub use values::{as_type_of, is_empty};

const MAX_ARGUMENT_BYTES: usize = 256 << 10;
/// A call with more unknown arguments than this was meant for another tool.
const MAX_IGNORED: usize = 50;
/// The room for a note at the end of a reply that is already full.
const SHORT_NOTE_CHARS: usize = 120;
/// How many arguments a note names, and how much of each name.
const SHOWN_NAMES: usize = 4;
const NAME_CHARS: usize = 30;

/// Reads the arguments of one call, and remembers what the client should be told about them.
pub struct Normalizer<'t> {
    tool: &'t Tool,
    /// Whether the call has an empty argument, and so comes from a client that fills in those that it does not need.
    has_fillers: bool,
    ignored: Vec<String>,
    /// Each misspelt name, with the argument that it was taken for.
    corrected: Vec<(String, &'static str)>,
}

impl<'t> Normalizer<'t> {
    pub fn new(tool: &'t Tool) -> Self {
        Self { tool, has_fillers: false, ignored: Vec::new(), corrected: Vec::new() }
    }

    pub fn normalize(&mut self, given: JsonObject) -> Result<JsonObject> {
        if serde_json::to_vec(&given).is_ok_and(|json| json.len() > MAX_ARGUMENT_BYTES) {
            let message = format!("the arguments are over {MAX_ARGUMENT_BYTES} bytes");
            return Err(Error::usage(message).hint("send fewer at a time"));
        }
        self.has_fillers = given.values().any(is_empty);
        self.fields(given, self.tool.cached_schema())
    }

    /// Adds to the text and the JSON which arguments were not taken as they were written.
    pub fn add_note(&self, mut reply: Reply) -> Reply {
        let Some(mut note) = self.note() else { return reply };
        if !fits(&reply.body, &note) {
            note = lines::clipped(&note, SHORT_NOTE_CHARS);
        }
        reply.body += &format!("\nnote: {note}");
        if !self.ignored.is_empty() {
            let taken = format!("; it takes {}", taken_names(self.tool.cached_schema()));
            if fits(&reply.body, &taken) {
                reply.body += &taken;
            }
            reply.result["ignoredArguments"] = self.ignored.clone().into();
        }
        for (given, meant) in &self.corrected {
            reply.result["correctedArguments"][given] = (*meant).into();
        }
        reply
    }

    /// Adds the same to an error, since an argument that was ignored may be why another is missing.
    pub fn add_note_to_error(&self, mut error: Error) -> Error {
        if let Some(note) = self.note() {
            error.message += &format!(" ({note})");
        }
        error
    }

    fn note(&self) -> Option<String> {
        let mut remarks = Vec::new();
        for (given, meant) in self.corrected.iter().take(SHOWN_NAMES) {
            remarks.push(format!("read `{given}` as `{meant}`"));
        }
        if !self.ignored.is_empty() {
            let names = lines::join_first(self.ignored.iter().map(|name| format!("`{name}`")), SHOWN_NAMES, ", ");
            remarks.push(format!("ignored {names}, which this call has no use for"));
        }
        if remarks.is_empty() { None } else { Some(remarks.join("; ")) }
    }

    fn fields(&mut self, given: JsonObject, schema: &'static JsonObject) -> Result<JsonObject> {
        let mut taken = JsonObject::new();
        let mut others = Vec::new();
        for (name, value) in unwrapped(given, |name| names::own(name, schema).is_none()) {
            if let Some(place) = names::own(&name, schema) {
                let value = self.value(&place, value)?;
                if !self.is_filler(&place, &value, schema) {
                    self.put(&name, value, &place, &mut taken)?;
                }
            } else if !is_empty(&value) {
                others.push((name, value));
            }
        }
        // An argument's own name has come first. Of the other names for it, the surest wins.
        others.sort_by_cached_key(|(name, _)| names::rank(name));
        for (name, value) in others {
            self.take_other(&name, value, schema, &mut taken)?;
        }
        Ok(taken)
    }

    /// An empty value that is required is left for the tool to judge. An empty list clears a list that is written.
    fn is_filler(&self, place: &Place, value: &Value, schema: &JsonObject) -> bool {
        let required = schema.get("required").and_then(Value::as_array);
        let is_required = required.is_some_and(|names| names.iter().any(|name| name == place.name));
        let is_meant = is_required || (value.is_array() && self.tool.writes());
        let is_zero_limit = self.has_fillers && *value == 0 && names::is_never_zero(place.name);
        value.is_null() || ((is_empty(value) || is_zero_limit) && !is_meant)
    }

    /// Takes an argument whose name is not in `schema`.
    fn take_other(
        &mut self,
        name: &str,
        value: Value,
        schema: &'static JsonObject,
        taken: &mut JsonObject,
    ) -> Result<()> {
        if let Some(place) = names::opposite(name, schema)
            && let Value::Bool(is_set) = as_type_of(place.schema, value.clone())
        {
            return self.put(name, (!is_set).into(), &place, taken);
        }
        let tool = self.tool;
        let takes_value = |place: &Place| values::suits(&typed(tool, place, value.clone()), place.schema);
        if let Some(place) = names::synonyms(name, schema).into_iter().find(takes_value) {
            let value = self.value(&place, value)?;
            return self.put(name, value, &place, taken);
        }
        if names::is_idle(name) {
            return Ok(());
        }
        let mut near = names::near(name, schema);
        near.retain(|(place, _)| taken.get(place.name).is_none_or(is_empty));
        match &near[..] {
            [] => self.ignore(name),
            [(place, 1)] if takes_value(place) => {
                self.corrected.push((lines::clipped(name, NAME_CHARS), place.name));
                let value = self.value(place, value)?;
                self.put(name, value, place, taken)
            }
            // Two letters can turn a meaning round, as those of `excludeTests` and `includeTests` do.
            [(place, _), ..] => Err(no_argument(name).hint(format!(
                "did you mean `{}`? It takes {}; {SHOW_EXAMPLE}",
                place.name,
                taken_names(schema)
            ))),
        }
    }

    /// Puts `value` in its place, unless another is there already.
    fn put(&mut self, given_name: &str, value: Value, place: &Place, taken: &mut JsonObject) -> Result<()> {
        let slot = match place.parent {
            Some(parent) => &mut taken.entry(parent).or_insert(Value::Null)[place.name],
            None => taken.entry(place.name).or_insert(Value::Null),
        };
        if is_empty(slot) {
            *slot = value;
        } else if *slot != value {
            self.ignore(given_name)?;
        }
        Ok(())
    }

    fn ignore(&mut self, name: &str) -> Result<()> {
        // A reply can be asked for again, but a file would stay without what the client meant to put in it.
        let would_be_lost = self.tool.writes() && !names::is_added_by_clients(name);
        if would_be_lost || self.ignored.len() == MAX_IGNORED {
            let taken = taken_names(self.tool.cached_schema());
            return Err(no_argument(name).hint(format!("it takes {taken}; {SHOW_EXAMPLE}")));
        }
        let name = lines::clipped(name, NAME_CHARS);
        if !self.ignored.contains(&name) {
            self.ignored.push(name);
        }
        Ok(())
    }

    /// Gives a value the type of its place, and normalizes the fields of any objects in it.
    fn value(&mut self, place: &Place, value: Value) -> Result<Value> {
        match typed(self.tool, place, value) {
            Value::Array(items) if place.schema["items"].get("properties").is_some() => {
                let of_item = Place { schema: &place.schema["items"], ..*place };
                items.into_iter().map(|item| self.value(&of_item, item)).collect()
            }
            value => self.object(place, value),
        }
    }

    fn object(&mut self, place: &Place, value: Value) -> Result<Value> {
        let Some(schema) = place.schema.as_object() else { return Ok(value) };
        let Some(properties) = schema.get("properties") else { return Ok(value) };
        match value {
            Value::Object(fields) if properties.get("fn").is_some() => Ok(step(fields).into()),
            Value::Object(fields) => Ok(self.fields(fields, schema)?.into()),
            _ if is_empty(&value) => Ok(Value::Null),
            _ => Err(Error::usage(format!("`{}` must be an object", place.name))
                .hint(format!("it takes {}; {SHOW_EXAMPLE}", taken_names(schema)))),
        }
    }
}

/// Gives a value the type of its place. A filter of a text search may come as a list of the places that it joins.
fn typed(tool: &Tool, place: &Place, value: Value) -> Value {
    if tool.action == text_search::TOOL.action
        && names::holds_places(place.name)
        && let Ok(places) = serde_json::from_value::<Vec<String>>(values::parsed(value.clone()))
    {
        return places.join(",").into();
    }
    as_type_of(place.schema, value)
}

/// A step of a workflow as `{fn, args}`. Its arguments are normalized when it runs, with its references filled in.
fn step(mut fields: JsonObject) -> JsonObject {
    fields.retain(|_, value| !value.is_null());
    let mut step = JsonObject::new();
    if let Some(action) = ["fn", "tool", "action", "name"].into_iter().find_map(|name| fields.shift_remove(name)) {
        step.insert("fn".into(), action);
    }
    let arguments: JsonObject = unwrapped(fields, names::holds_all_arguments).into_iter().collect();
    step.insert("args".into(), arguments.into());
    step
}

/// The fields of `given`, where an object such as `args` that `may_open` allows is replaced by its own fields.
fn unwrapped(given: JsonObject, may_open: impl Fn(&str) -> bool) -> Vec<(String, Value)> {
    let mut fields = Vec::new();
    for (name, value) in given {
        if names::is_wrapper(&name)
            && may_open(&name)
            && let Value::Object(inner) = values::parsed(value.clone())
        {
            fields.extend(inner);
        } else {
            fields.push((name, value));
        }
    }
    fields
}

fn no_argument(name: &str) -> Error {
    Error::usage(format!("this tool has no argument `{}`", lines::clipped(name, lines::ECHO_CHARS)))
}

fn taken_names(schema: &JsonObject) -> String {
    match schema["properties"].as_object() {
        Some(properties) if !properties.is_empty() => field_names(properties),
        _ => "none".into(),
    }
}
