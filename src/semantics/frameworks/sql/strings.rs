//! Finds the SQL among the strings of a file, and puts together the statements that a function builds in steps.
//!
//! Invariant: a string that is only a piece of SQL counts only in a function that has a statement or a subquery.

use rustc_hash::FxHashSet;

use super::literals::{self, Literal};
use super::queries::{Column, Query, VERBS};
use super::tokens::{self, Cursor, HOLE, Sort, Token};
use super::{changes, prose, usage};
use crate::base::kinds::Wire;
use crate::base::text::last_word;
use crate::base::words;
use crate::semantics::extract::Node;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::Placed;

/// What a string starts with that goes on with the statement before it.
const CLAUSES: &str = "from join left inner right cross where and or set values order group having returning on";
/// The words in the names of the functions, keys and arguments that undo a migration.
const UNDOING: [&str; 6] = ["down", "downgrade", "rollback", "reverse", "backwards", "undo"];
/// The pieces of a function are tried with no more of its statements than this.
const MAX_STATEMENTS_WITH_PIECES: usize = 4;
/// How much of a line before a piece is searched for what it is added to, in bytes.
const CONTEXT_BYTES: usize = 60;
const MAX_LEADING_CHILDREN: usize = 8;

/// A string that starts a statement, with those that go on with it.
struct Statement<'t, 's> {
    node: Node<'t>,
    tokens: Vec<Token<'s>>,
}

pub(in crate::semantics::frameworks) fn rows(root: Node) -> Vec<Placed> {
    if !prose::may_hold_sql(root.source_between(0, root.end())) {
        return Vec::new();
    }
    let literals = literals::find(root);
    let with_functions: Vec<(usize, &Literal)> =
        literals.iter().map(|literal| (start_of_function(literal.node), literal)).collect();
    let is_of_sql = |literal: &Literal| {
        starts_statement(literal.node, &literal.text)
            || literal.text.contains("select")
            || literal.text.contains("SELECT")
    };
    let mut placed = Vec::new();
    for in_function in with_functions.chunk_by(|left, right| left.0 == right.0) {
        if in_function.iter().any(|(_, literal)| is_of_sql(literal)) {
            add_function(in_function.iter().map(|(_, literal)| *literal), &mut placed);
        }
    }
    // One string can define a common table that another reads. Such a name counts only if a schema has it too.
    let common_tables: FxHashSet<&str> = literals.iter().flat_map(|literal| common_tables(&literal.text)).collect();
    for Placed { row, .. } in &mut placed {
        if row.kind == Wire::Query && common_tables.contains(row.name.as_str()) {
            row.owner.clear();
        }
    }
    placed
}

/// The names that stand before `AS (`, with or without a hole at their end.
fn common_tables(text: &str) -> impl Iterator<Item = &str> {
    let ends = text.match_indices(" as (").chain(text.match_indices(" AS ("));
    ends.map(|(end, _)| last_word(text[..end].trim_end_matches(HOLE)))
}

fn starts_statement(string: Node, text: &str) -> bool {
    prose::starts_statement(text) || prose::is_entity_query(string.source_between(0, string.start()), text)
}

/// A string outside every function stands alone.
fn start_of_function(string: Node) -> usize {
    let is_function = |node: &Node| {
        let kind = node.kind();
        (kind.contains("func") || kind.contains("method")) && !kind.contains("invocation") && !kind.contains("call")
    };
    string.ancestors().find(is_function).unwrap_or(string).start()
}

fn add_function<'a, 't: 'a>(literals: impl Iterator<Item = &'a Literal<'t>>, placed: &mut Vec<Placed>) {
    let mut statements: Vec<Statement> = Vec::new();
    let mut pieces = Vec::new();
    for Literal { node, text } in literals {
        let node = *node;
        let tokens = tokens::split(text, node.line());
        let is_clause = Cursor(&tokens).peek().is_any(CLAUSES) && !prose::is_sentence(&tokens);
        if starts_statement(node, text) {
            statements.push(Statement { node, tokens });
        } else if is_clause && let Some(open) = continued_by(node, &mut statements) {
            open.tokens.extend(tokens);
        } else {
            pieces.push(Statement { node, tokens });
        }
    }
    for piece in &pieces {
        add_joined_tables(piece, placed);
    }
    let mut with_pieces = 0;
    for Statement { node, tokens } in &statements {
        let mut rows = changes::rows(tokens);
        if !rows.is_empty() && undoes_migration(*node) {
            continue;
        }
        let is_query =
            tokens.iter().find(|token| token.is_word()).is_some_and(|verb| verb.is_any(VERBS) || verb.is("from"));
        let query = Query::read(tokens);
        if is_query && prose::is_sql(tokens, &query, node.source_between(0, node.start())) {
            let mut loose = Vec::new();
            if tokens.iter().any(|token| token.sort == Sort::Hole) && with_pieces < MAX_STATEMENTS_WITH_PIECES {
                with_pieces += 1;
                for piece in &pieces {
                    add_loose_columns(piece, tokens[0], &mut loose);
                }
            }
            rows.extend(usage::rows(&query, &loose));
        }
        placed.extend(rows.into_iter().map(|row| Placed::at(*node, row)));
    }
}

/// The latest statement that is kept in the variable which `clause` is added to, or else the latest of all.
fn continued_by<'a, 't, 's>(
    clause: Node,
    statements: &'a mut [Statement<'t, 's>],
) -> Option<&'a mut Statement<'t, 's>> {
    let variable = variable_of(clause);
    let mut recent = statements.iter().rev().take(MAX_STATEMENTS_WITH_PIECES);
    let steps_back = recent.position(|statement| variable_of(statement.node) == variable).unwrap_or(0);
    statements.iter_mut().rev().nth(steps_back)
}

/// What the string is assigned or added to. Go has a list around each side.
fn variable_of(string: Node<'_>) -> Option<&str> {
    let mut around = string.ancestors().take(2);
    around.find_map(|node| leading_children(node, &["left", "name"]).next()).map(Node::text)
}

/// The children in one of `fields`. Only the first few are tried, since a node can have thousands.
fn leading_children<'t>(node: Node<'t>, fields: &'static [&'static str]) -> impl Iterator<Item = Node<'t>> {
    node.tokens().take(MAX_LEADING_CHILDREN).filter(move |child| fields.contains(&child.field_name()))
}

/// Reads a piece with a join or a subquery, which a statement takes in through a hole.
fn add_joined_tables(Statement { node, tokens }: &Statement, placed: &mut Vec<Placed>) {
    let has = |first: &str, second: &str| tokens.windows(2).any(|pair| pair[0].is_any(first) && pair[1].is(second));
    let has_join = tokens.iter().any(|token| token.is("join")) && tokens.iter().any(|token| token.is("on"));
    if !has("( union all", "select") && !has_join {
        return;
    }
    // The tables of the statement around it are unknown.
    let unknown_source = format!("from {HOLE}");
    let whole = [&tokens::split(&unknown_source, node.line())[..], &tokens[..]].concat();
    for row in usage::rows(&Query::read(&whole), &[]) {
        placed.push(Placed::at(*node, Wiring { owner: String::new(), ..row }));
    }
}

/// Takes the columns from a piece such as `"title = ?"`, or from a name in a list of them.
fn add_loose_columns<'s>(piece: &Statement<'_, 's>, verb: Token, columns: &mut Vec<Column<'s>>) {
    let Statement { node, tokens } = piece;
    let before = node.source_between(0, node.start());
    let context = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
    let context = context.rsplit('\n').next().unwrap_or_default().to_lowercase();
    let is_listed = context.trim().is_empty() || context.contains("field") || context.contains("col");
    let is_sql =
        |token: &Token| matches!(token.sort, Sort::Quoted | Sort::Parameter) || token.is_any("= < > as asc desc in is");
    let is_one_name = tokens.len() == 1 || (tokens.len() == 3 && tokens[1].is("."));
    if prose::is_sentence(tokens) || !(tokens.iter().any(is_sql) || (is_one_name && is_listed)) {
        return;
    }
    let is_condition = context.contains("where") || context.contains("cond");
    let mut is_written = verb.is_any("insert replace update") && !is_condition;
    for scope in Query::read(tokens).scopes.into_iter().take(1) {
        for column in scope.columns {
            columns.push(Column { is_written, ..column });
            is_written &= !verb.is("update");
        }
    }
}

/// Whether the string is in a function or an argument such as `down` or `reverse_sql`.
fn undoes_migration(string: Node) -> bool {
    let is_undoing = |name: Node| {
        let is_short = name.text().len() <= CONTEXT_BYTES;
        is_short && words::split(name.text()).iter().any(|word| UNDOING.contains(&word.as_str()))
    };
    string.and_ancestors().any(|node| {
        let is_class = node.kind().contains("class");
        let mut names = leading_children(node, &["name", "key", "left", "method"]);
        (!is_class && names.any(is_undoing)) || is_reverse_argument(node)
    })
}

/// The second argument of Django's `RunSQL` undoes the first.
fn is_reverse_argument(node: Node) -> bool {
    let Some(arguments) = node.parent() else { return false };
    let callee = arguments.parent().and_then(Node::first);
    let is_of_run_sql = callee.is_some_and(|callee| callee != arguments && callee.text().ends_with("RunSQL"));
    is_of_run_sql && node.kind() != "keyword_argument" && arguments.children().nth(1) == Some(node)
}
