//! What one file says of HTTP routes, requests and environment variables. `query::services` joins it across files.

mod annotations;
pub mod deployment;
mod django;
mod express;
mod flask;
mod go;
mod requests;
mod rust;
mod scan;
mod syntax;
mod variables;

use crate::base::kinds::Wire;
use crate::semantics::extract::Definition;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use scan::{Creation, Scan};
use syntax::Call;

/// Stands in a URL for a part that is only known at run time.
pub const UNKNOWN_PART: &str = "{?}";
/// The method of a route that answers to all of them.
pub const ANY_METHOD: &str = "ANY";
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// How the web frameworks of a language declare routes in calls.
pub struct Frameworks {
    /// The router that a call makes, if it makes one.
    creation: for<'t> fn(&Scan<'t>, Call<'t>) -> Option<Creation>,
    visit: for<'t> fn(&mut Scan<'t>, Call<'t>),
    /// Whether a router's methods return it.
    chains: bool,
}

pub static PYTHON: Frameworks = Frameworks {
    creation: flask::creation,
    visit: |scan, call| {
        flask::visit(scan, call);
        django::visit(scan, call);
    },
    chains: false,
};
pub static SCRIPT: Frameworks = Frameworks { creation: express::creation, visit: express::visit, chains: true };
pub static GO: Frameworks = Frameworks { creation: go::creation, visit: go::visit, chains: true };
pub static RUST: Frameworks = Frameworks { creation: rust::creation, visit: rust::visit, chains: true };
pub static JAVA: Frameworks = Frameworks { creation: |_, _| None, visit: |_, _| {}, chains: false };

/// A row whose symbol is still to be found, by the line and column that it is at.
type Placed = ((u32, u32), Wiring);

pub fn row(kind: Wire, line: u32, verb: &str, name: &str) -> Wiring {
    Wiring {
        line,
        kind,
        symbol: String::new(),
        verb: verb.into(),
        name: crate::base::text::clip(name.into(), 500),
        owner: String::new(),
        target: String::new(),
        target_line: 0,
    }
}

pub fn http_method(word: &str) -> Option<&'static str> {
    METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(word))
}

/// In source order, and without their path.
pub fn rows(root: Node, frameworks: Option<&'static Frameworks>, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = frameworks.map(|frameworks| Scan::run(root, frameworks)).unwrap_or_default();
    placed.extend(variables::reads(root));
    placed.sort_by_key(|(at, _)| *at);
    let mut by_start: Vec<&Definition> = definitions.iter().filter(|_| !placed.is_empty()).collect();
    by_start.sort_by_key(|definition| definition.start);
    let (mut unopened, mut open) = (by_start.into_iter().peekable(), Vec::new());
    let place = |(at, row): Placed| {
        open.extend(std::iter::from_fn(|| unopened.next_if(|definition| definition.start <= at)));
        while open.pop_if(|definition| definition.end <= at).is_some() {}
        Wiring { symbol: open.last().map(|definition| definition.key.clone()).unwrap_or_default(), ..row }
    };
    placed.into_iter().map(place).chain(annotations::routes(root, definitions)).collect()
}
