//! Writes out what is true of an index or of a delta, as the lines that a case can expect.

use std::collections::BTreeSet;

use strum::VariantNames;

use super::case::Case;
use super::workspace::Workspace;
use crate::base::kinds::{DEFAULT_MIN_CONFIDENCE, EdgeKind, FileStatus, Kind};
use crate::delta::Pack;
use crate::query::analyze::dead_code;
use crate::query::relations::LinkKind;
use crate::query::services::Services;
use crate::store::Keys;
use crate::store::index::{Index, find};
use crate::store::tables::{
    CardRow, EdgeRow, ExportRow, FileRow, ImportRow, OutsideUseRow, PublicNameRow, SymbolRow, UnresolvedUseRow,
};

pub type Statements = BTreeSet<String>;

/// The first words of statements, apart from the kinds of symbols and edges.
const VERBS: &[&str] = &[
    "symbol",
    "summary",
    "use",
    "candidate",
    "imports",
    "exports",
    "outside",
    "required",
    "parsed",
    "service",
    "dead",
    "added",
    "removed",
    "modified",
    "renamed",
    "moved",
    "breaking",
    "bump",
    "public",
    "broken",
    "possible",
    "accepted",
    "compatible",
    "clean",
    "run",
    "risk",
];

/// Whether a line starts as some statement does.
pub fn is_known(statement: &str) -> bool {
    let verb = statement.split(' ').next().unwrap_or_default();
    [VERBS, Kind::VARIANTS, EdgeKind::VARIANTS, LinkKind::VARIANTS].iter().any(|verbs| verbs.contains(&verb))
}

pub fn of_case(case: &Case) -> Statements {
    let workspace = Workspace::new();
    if let Some(before) = &case.before {
        return of_delta(&workspace.delta(before, &case.files));
    }
    let index = workspace.index(&case.files);
    let mut statements = by_id(&index, &case.expectations);
    statements.extend(by_qualified_name(&index));
    statements.extend(by_line(&index));
    statements.extend(of_files_and_fields(&index));
    statements.extend(of_exports(&index));
    statements.extend(of_services(&index));
    for candidate in &dead_code::find_all(&index, "").unwrap().candidates {
        statements.insert(format!("dead {}", candidate.symbol_id));
    }
    statements
}

fn of_services(index: &Index) -> Statements {
    let services = Services::of(index).unwrap();
    let things = services.things().iter().map(|thing| format!("service {}", thing.id));
    things.chain(services.ties.all().iter().map(|tie| format!("{} {} => {}", tie.kind, tie.from, tie.to))).collect()
}

/// Every symbol and edge by its exact id, and those summaries that `expectations` ask about.
pub fn by_id(index: &Index, expectations: &[String]) -> Statements {
    let mut statements = Statements::new();
    for symbol in symbols(index).iter().filter(|symbol| !symbol.qualified.is_empty()) {
        statements.insert(format!("{} {}", symbol.kind, symbol.id));
    }
    for edge in default_edges(index) {
        statements.insert(format!("{} {} => {}", edge.kind, edge.src, edge.dst));
    }
    for (id, _) in expectations.iter().filter_map(|line| line.strip_prefix("summary ")?.split_once(" = ")) {
        if let Some(card) = index.row::<CardRow>(id).unwrap() {
            statements.insert(format!("summary {id} = {}", card.summary.unwrap_or_default()));
        }
    }
    statements
}

/// Symbols and calls without the suffixes that tell overloads apart.
fn by_qualified_name(index: &Index) -> Statements {
    let symbols = symbols(index);
    let plain_name = |id: &str| {
        let symbol = find(&symbols, id).expect("the ends of an edge are symbols");
        format!("{}:{}", symbol.path, symbol.qualified)
    };
    let mut statements: Statements =
        symbols.iter().map(|symbol| format!("symbol {}", plain_name(&symbol.id))).collect();
    for call in default_edges(index).iter().filter(|edge| edge.kind == EdgeKind::Call) {
        statements.insert(format!("call {} -> {}", plain_name(&call.src), plain_name(&call.dst)));
    }
    statements
}

/// Each line's uses: those that have an edge, those that are in doubt, and those of something from outside.
fn by_line(index: &Index) -> Statements {
    let mut statements = Statements::new();
    for edge in default_edges(index) {
        for line in &edge.lines {
            statements.insert(format!("use {}:{line} {} {}", edge.src.path(), edge.kind, edge.dst));
        }
    }
    for row in index.rows::<UnresolvedUseRow>(Keys::All).unwrap() {
        for line in &row.lines {
            statements.insert(format!("candidate {}:{line} {}", row.path, row.name));
        }
    }
    for row in index.rows::<OutsideUseRow>(Keys::All).unwrap() {
        for line in &row.lines {
            statements.insert(format!("outside {}:{line} {} {}", row.path, row.module, row.name));
        }
    }
    statements
}

fn of_files_and_fields(index: &Index) -> Statements {
    let mut statements = Statements::new();
    for row in index.rows::<ImportRow>(Keys::All).unwrap() {
        statements.insert(format!("imports {} {} {}", row.path, row.module, row.provenance));
    }
    for file in index.rows::<FileRow>(Keys::All).unwrap() {
        if file.status == FileStatus::Parsed {
            statements.insert(format!("parsed {}", file.path));
        }
    }
    for card in index.rows::<CardRow>(Keys::All).unwrap() {
        if card.required {
            statements.insert(format!("required {}", card.id));
        }
    }
    statements
}

fn of_exports(index: &Index) -> Statements {
    let mut statements = Statements::new();
    for row in index.rows::<PublicNameRow>(Keys::All).unwrap() {
        let words = ["public", &row.symbol, &row.module, &row.name].into_iter().filter(|word| !word.is_empty());
        statements.insert(words.collect::<Vec<_>>().join(" "));
        statements.insert(format!("public {}", row.symbol));
    }
    for row in index.rows::<ExportRow>(Keys::All).unwrap() {
        let export = format!("exports {} {}", row.path, row.name);
        let target = [row.symbol.as_deref(), row.module.as_deref(), row.outside_name.as_deref()];
        let target: Vec<&str> = target.into_iter().flatten().collect();
        if !target.is_empty() {
            statements.insert(format!("{export} => {}", target.join(" ")));
        }
        if row.reachable {
            statements.insert(format!("{export} reachable"));
        }
        statements.insert(export);
    }
    statements
}

/// The statements are taken from the pack's JSON, whose spelling is fixed.
fn of_delta(pack: &Pack) -> Statements {
    let pack = serde_json::to_value(pack).unwrap();
    let list = |name: &str| pack[name].as_array().unwrap();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();

    let mut statements = Statements::from([format!("risk {}", text(&pack["risk"]["level"]))]);
    for change in list("changes") {
        let symbol = text(&change["symbol"]);
        statements.insert(format!("{} {symbol}", text(&change["change"])));
        if change["breaking"] == true {
            statements.insert(format!("breaking {symbol}"));
        }
    }
    for change in list("breakingChanges") {
        statements.insert(format!("breaking {} {}", text(&change["symbol"]), text(&change["rule"])));
    }
    for package in list("packages") {
        statements.insert(format!("bump {} {}", text(&package["name"]), text(&package["bump"])));
    }
    for finding in list("accepted") {
        statements.insert(format!("accepted {} {}", text(&finding["target"]), text(&finding["rule"])));
    }
    if list("breakingChanges").is_empty() {
        statements.insert("compatible".into());
    }
    for (verb, references) in [("broken", list("brokenReferences")), ("possible", list("possibleBreaks"))] {
        for reference in references {
            let statement = format!("{verb} {}:{}", text(&reference["file"]), reference["line"]);
            statements.insert(format!("{statement} {}", text(&reference["rule"])));
            statements.insert(statement);
        }
    }
    if list("brokenReferences").is_empty() {
        statements.insert("clean".into());
    }
    for file in list("testFiles") {
        statements.insert(format!("run {}", text(file)));
    }
    statements
}

fn symbols(index: &Index) -> Vec<SymbolRow> {
    index.rows(Keys::All).unwrap()
}

fn default_edges(index: &Index) -> Vec<EdgeRow> {
    let mut edges: Vec<EdgeRow> = index.rows(Keys::All).unwrap();
    edges.retain(|edge| edge.confidence >= DEFAULT_MIN_CONFIDENCE);
    edges
}
