//! Reads a statement that selects, inserts, updates or deletes, for the tables and the columns that it names.
//!
//! Invariant: only the clauses that name tables are parsed. Any other name is taken for a column, and the join drops
//! those that no table has. So a dialect's own syntax, or a hole, hides nothing around it.

use rustc_hash::FxHashSet;

use super::tokens::{Cursor, Sort, Token};

const MAX_DEPTH: usize = 32;
const MAX_SOURCES: usize = 64;
pub const VERBS: &str = "select insert replace update delete merge truncate with";

/// One `SELECT` or the like, without those inside it.
#[derive(Default)]
pub struct Scope<'s> {
    pub parent: Option<usize>,
    pub sources: Vec<Source<'s>>,
    pub columns: Vec<Column<'s>>,
    /// The names that its results are given, which its later clauses can use.
    labels: FxHashSet<String>,
}

pub struct Source<'s> {
    /// It is `None` for a subquery, a function or a hole.
    pub table: Option<Token<'s>>,
    pub alias: &'s str,
    pub is_written: bool,
}

pub struct Column<'s> {
    pub qualifier: &'s str,
    pub name: Token<'s>,
    pub is_written: bool,
}

#[derive(Default)]
pub struct Query<'s> {
    pub scopes: Vec<Scope<'s>>,
    /// Whether something stands after a table that SQL does not allow there, as in "delete from cart failed: …".
    pub is_malformed: bool,
    /// The names that `WITH` defines.
    common_tables: FxHashSet<String>,
}

/// What the tokens at hand belong to.
#[derive(Clone, Copy, PartialEq)]
enum Clause {
    Sources,
    Assignments,
    Other,
}

impl<'s> Query<'s> {
    pub fn read(tokens: &[Token<'s>]) -> Self {
        let mut query = Self::default();
        let mut at = Cursor(tokens);
        while !at.is_done() {
            let scope = query.new_scope(None);
            query.read_scope(&mut at, scope, 0);
        }
        query
    }

    fn new_scope(&mut self, parent: Option<usize>) -> usize {
        self.scopes.push(Scope { parent, ..Scope::default() });
        self.scopes.len() - 1
    }

    /// Reads up to and including the bracket or semicolon that ends the scope.
    fn read_scope(&mut self, at: &mut Cursor<'_, 's>, mut scope: usize, depth: usize) {
        let first_scope = scope;
        let mut clause = Clause::Other;
        let mut brackets = 0_usize;
        let mut previous = Cursor(&[]).peek();
        while !at.is_done() {
            let token = at.peek();
            let starts_statement = previous.sort == Sort::End || previous.is(")");
            if token.is_name() && !(starts_statement && token.is_any(VERBS) && !at.ahead(1).is("(")) {
                let is_written = clause == Clause::Assignments && brackets == 0 && previous.is_any("set update ,");
                self.name(at, scope, previous, is_written);
                previous = token;
                continue;
            }
            at.advance();
            if token.is(";") || (token.is(")") && brackets == 0) {
                return;
            } else if token.is("(") && at.peek().is_any("select with insert update delete") && depth < MAX_DEPTH {
                let inner = self.new_scope(Some(scope));
                self.read_scope(at, inner, depth + 1);
                previous = Token { text: ")", ..token };
                continue;
            } else if token.is("(") {
                brackets += 1;
            } else if token.is(")") {
                brackets -= 1;
            } else if token.is("join") || (brackets == 0 && token.is(",") && clause == Clause::Sources) {
                self.source(at, scope, false, depth);
            } else if token.sort == Sort::Hole && at.peek().is(".") {
                at.advance();
                at.advance();
            } else if token.sort == Sort::Hole && clause == Clause::Sources && !previous.is_any("= and or on") {
                self.add_source(scope, Source { table: None, alias: "", is_written: false });
            } else if brackets == 0 && token.is_word() {
                // Each arm of a union has its own tables, and so has the `SELECT` of an `INSERT`.
                if token.is("select") && !self.scopes[scope].sources.is_empty() {
                    scope = self.new_scope(self.scopes[first_scope].parent);
                } else if token.is_any("conflict duplicate returning") {
                    scope = first_scope;
                }
                let opens_clause = !(token.is("from") && previous.is("distinct"));
                if opens_clause {
                    clause = self.keyword(at, scope, token, starts_statement, depth).unwrap_or(clause);
                }
            }
            previous = token;
        }
    }

    /// Reads the tables that follow a keyword, and gives the clause that it starts.
    fn keyword(
        &mut self,
        at: &mut Cursor<'_, 's>,
        scope: usize,
        word: Token,
        starts_statement: bool,
        depth: usize,
    ) -> Option<Clause> {
        if starts_statement && word.is_any("insert replace merge update delete truncate") {
            at.skip("or replace ignore abort fail rollback low_priority");
            // MySQL's `DELETE c FROM carts c` names an alias first.
            if word.is("delete") && at.ahead(1).is("from") {
                at.advance();
            }
            let has_preposition = at.eat("into from table");
            self.is_malformed |= !has_preposition && !word.is_any("update truncate");
            self.source(at, scope, true, depth);
            if word.is_any("insert replace") {
                self.inserted_columns(at, scope);
                return Some(Clause::Other);
            }
            self.is_malformed |= word.is("update") && !at.peek().is_any("set , join inner left");
            Some(Clause::Sources)
        } else if word.is("from") || (word.is("using") && !at.peek().is("(")) {
            self.source(at, scope, false, depth);
            Some(Clause::Sources)
        } else if word.is_any("set update") {
            Some(Clause::Assignments)
        } else if word.is_any("select where group order having limit returning values window") {
            Some(Clause::Other)
        } else {
            None
        }
    }

    fn inserted_columns(&mut self, at: &mut Cursor<'_, 's>, scope: usize) {
        let next = at.peek();
        self.is_malformed |= !(next.is_any("( values value select set default with overriding format output")
            || matches!(next.sort, Sort::Hole | Sort::End));
        if !next.is("(") || at.ahead(1).is("select") {
            return;
        }
        while !at.is_done() && !at.eat(")") {
            let name = at.advance();
            if name.is_word() {
                self.scopes[scope].columns.push(Column { qualifier: "", name, is_written: true });
            }
        }
    }

    /// Reads a table, a subquery or a function with its alias.
    fn source(&mut self, at: &mut Cursor<'_, 's>, scope: usize, is_written: bool, depth: usize) {
        at.skip("only lateral fetch");
        let mut table = None;
        let mut alias = "";
        if !at.peek().is("(") {
            let (qualifier, name) = at.dotted();
            self.is_malformed |= !name.is_word() && !matches!(name.sort, Sort::Hole | Sort::Parameter | Sort::End);
            self.is_malformed |= name.is_any("values select set where");
            alias = name.text;
            let is_function = !is_written && at.peek().is("(");
            if name.is_word() && !is_function && self.is_table(scope, qualifier, name) {
                table = Some(name);
            }
        }
        if table.is_none() && !is_written && depth < MAX_DEPTH && at.eat("(") {
            // Brackets around joins only group them.
            let is_group = alias.is_empty() && at.peek().is_name();
            let inner = if is_group { scope } else { self.new_scope(Some(scope)) };
            if is_group {
                self.source(at, scope, false, depth + 1);
            }
            self.read_scope(at, inner, depth + 1);
        }
        at.eat("as");
        if at.peek().is_name() && !at.peek().is_any("value overriding format output") {
            alias = at.advance().text;
        }
        let next = at.peek();
        self.is_malformed |= table.is_some() && next.sort == Sort::Mark && !next.is_any("( ) , ;");
        self.add_source(scope, Source { table, alias, is_written });
    }

    /// A database's own catalog is none of a program's tables, and nor is the `o.pets` that JPQL joins.
    fn is_table(&self, scope: usize, qualifier: Option<Token>, name: Token) -> bool {
        let lower_case = name.text.to_lowercase();
        let is_own_source = |word: Token| self.scopes[scope].sources.iter().any(|source| source.alias == word.text);
        let is_elsewhere = |word: Token| word.is_any("information_schema pg_catalog sys system") || is_own_source(word);
        let is_catalog = lower_case.starts_with("pg_") || lower_case.starts_with("sqlite_") || lower_case == "dual";
        !is_catalog && !qualifier.is_some_and(is_elsewhere) && !self.common_tables.contains(&lower_case)
    }

    fn add_source(&mut self, scope: usize, source: Source<'s>) {
        let sources = &mut self.scopes[scope].sources;
        if sources.len() < MAX_SOURCES {
            sources.push(source);
        }
    }

    /// Reads a name outside the clauses that name tables.
    fn name(&mut self, at: &mut Cursor<'_, 's>, scope: usize, previous: Token, is_written: bool) {
        let (qualifier, name) = at.dotted();
        let defines_table = at.peek().is("as") && at.ahead(1).is_any("( materialized not");
        if defines_table || previous.is_any("with recursive") || (previous.is(",") && has_column_list(*at)) {
            self.common_tables.insert(name.text.to_lowercase());
        } else if previous.is("as") {
            // In `SELECT total AS total`, the label hides nothing.
            let scope = &mut self.scopes[scope];
            if scope.columns.last().is_none_or(|column| column.name.text != name.text) {
                scope.labels.insert(name.text.to_lowercase());
            }
        } else if name.is_word() && !at.peek().is_any("( .") {
            let qualifier = qualifier.map_or("", |word| word.text);
            let scope = &mut self.scopes[scope];
            if !qualifier.is_empty() || !scope.labels.contains(&name.text.to_lowercase()) {
                scope.columns.push(Column { qualifier, name, is_written });
            }
        }
    }
}

/// Whether `(id, total) AS (` follows, as it can after the name of a common table.
fn has_column_list(mut at: Cursor) -> bool {
    if !at.eat("(") {
        return false;
    }
    while at.peek().is_name() || at.peek().is(",") {
        at.advance();
    }
    at.eat(")") && at.eat("as") && at.eat("(")
}
