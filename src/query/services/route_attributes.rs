//! Works out what a project's own routing attributes for ASP.NET come to, by following each to the framework's.
//! `frameworks/dotnet/aspnet/attributes.rs` explains the rows.
//!
//! Invariant: an attribute that leads to no template and no HTTP method changes nothing.

use rustc_hash::FxHashMap;

use super::{holder, of_kind};
use crate::base::ids::SymbolId;
use crate::base::kinds::Wire;
use crate::base::{paths, text};
use crate::semantics::frameworks::dotnet::aspnet::attributes::{DECLARED, END, USED, hole};
use crate::semantics::frameworks::dotnet::aspnet::controllers::{ACTION, BARE_ACTION};
use crate::semantics::frameworks::{ANY_METHOD, http_method};
use crate::store::tables::WiringRow;

const MAX_BASES: usize = 8;
/// No more constructors of the attributes of one name are tried.
const MAX_CONSTRUCTORS: usize = 32;
const MAX_TEMPLATE_CHARS: usize = 500;

/// What one use of an attribute says.
pub struct Routing {
    verb: Option<&'static str>,
    pub template: Option<String>,
}

/// The uses on each controller and action.
pub fn by_symbol(rows: &[WiringRow]) -> FxHashMap<SymbolId, Vec<Routing>> {
    let mut constructors: FxHashMap<&str, Vec<&WiringRow>> = FxHashMap::default();
    for row in of_kind(rows, Wire::Action).filter(|row| row.owner == DECLARED) {
        let class = row.symbol.rsplit('.').next().unwrap_or_default();
        constructors.entry(class.trim_end_matches("Attribute")).or_default().push(row);
    }
    let mut uses: FxHashMap<SymbolId, Vec<Routing>> = FxHashMap::default();
    for row in of_kind(rows, Wire::Action).filter(|row| row.owner == USED) {
        if let Some(routing) = follow(row, &constructors) {
            uses.entry(holder(row)).or_default().push(routing);
        }
    }
    uses
}

fn follow(used: &WiringRow, constructors: &FxHashMap<&str, Vec<&WiringRow>>) -> Option<Routing> {
    let mut name = used.target.as_str();
    let mut arguments: Vec<String> = used.name.split_terminator(END).map(str::to_owned).collect();
    let mut verb = None;
    for _ in 0..MAX_BASES {
        verb = verb.or(name.strip_prefix("Http").and_then(http_method));
        if name.is_empty() || name == "Route" || name.strip_prefix("Http").and_then(http_method).is_some() {
            let template = arguments.into_iter().next();
            return if verb.is_some() || template.is_some() { Some(Routing { verb, template }) } else { None };
        }
        let constructor = fitting(constructors.get(name)?, arguments.len(), used)?;
        let mut base_and_defaults = constructor.target.split_terminator(END);
        name = base_and_defaults.next()?;
        arguments.extend(base_and_defaults.skip(arguments.len()).map(str::to_owned));
        arguments = constructor.name.split_terminator(END).map(|passed| filled(passed, &arguments)).collect();
        verb = verb.or(http_method(&constructor.verb));
    }
    None
}

/// The nearest of the constructors that take so many arguments, and of those the one with the fewest parameters.
fn fitting<'r>(constructors: &[&'r WiringRow], arguments: usize, used: &WiringRow) -> Option<&'r WiringRow> {
    let parameters = |row: &WiringRow| row.target.matches(END).count().saturating_sub(1);
    let candidates = constructors.iter().copied().take(MAX_CONSTRUCTORS).filter(|row| parameters(row) >= arguments);
    candidates.max_by_key(|row| (paths::shared_depth(&row.path, &used.path), std::cmp::Reverse(parameters(row))))
}

fn filled(written: &str, arguments: &[String]) -> String {
    let mut filled = written.to_owned();
    for (position, argument) in arguments.iter().enumerate() {
        filled = text::clip(filled.replace(&hole(position), argument), MAX_TEMPLATE_CHARS);
    }
    filled
}

/// What becomes of the row of an action that also has this attribute.
pub fn apply(routing: &Routing, action: &WiringRow) -> Vec<WiringRow> {
    let mut changed = action.clone();
    if let Some(verb) = routing.verb {
        changed.verb = verb.into();
    }
    if let Some(template) = &routing.template {
        (changed.owner, changed.name) = (ACTION.into(), template.clone());
    }
    // An attribute completes a row that leaves open all that it says. Otherwise it is a route of its own.
    let takes_verb = routing.verb.is_none() || action.verb == ANY_METHOD;
    let takes_template = routing.template.is_none() || action.owner == BARE_ACTION;
    if takes_verb && takes_template { vec![changed] } else { vec![action.clone(), changed] }
}
