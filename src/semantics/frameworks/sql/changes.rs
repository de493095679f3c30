//! Reads the statements that create, alter, rename and drop tables. A view counts as a table without columns.
//!
//! Invariant: a temporary table is never created, and a name with a hole in it gives no row.

use super::tokens::{Cursor, Token};
use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::row;
use crate::semantics::frameworks::tables::{CREATE, DROP, RENAME};

const CONDITIONS: &str = "if not exists";
/// What starts a part of a table that is no column.
const CONSTRAINTS: &str = "constraint primary foreign unique check exclude fulltext spatial like partition projection";
const COLUMN_TYPES: &str = "varchar char character nvarchar varbinary binary numeric decimal int bigint";
const OTHER_ACTIONS: &str =
    "alter modify set reset owner enable disable convert validate engine algorithm lock comment";

/// The rows of all such statements, wherever they stand among the tokens.
pub fn rows(tokens: &[Token]) -> Vec<Wiring> {
    let mut reader = Reader { at: Cursor(tokens), rows: Vec::new() };
    while !reader.at.is_done() {
        let word = reader.at.advance();
        if word.is("create") {
            reader.create();
        } else if word.is("alter") && reader.at.eat("table") {
            reader.alter();
        } else if word.is("drop") {
            reader.drop_tables();
        } else if word.is("rename") && reader.at.eat("table") {
            reader.rename_tables();
        }
    }
    reader.rows
}

struct Reader<'a, 's> {
    at: Cursor<'a, 's>,
    rows: Vec<Wiring>,
}

impl<'s> Reader<'_, 's> {
    fn table_name(&mut self) -> Token<'s> {
        self.at.skip(CONDITIONS);
        self.at.eat("only");
        let (_, name) = self.at.dotted();
        // ClickHouse says where the statement runs.
        if self.at.peek().is("on") && self.at.ahead(1).is("cluster") {
            self.at.skip("on cluster");
            self.at.advance();
        }
        name
    }

    fn add(&mut self, verb: &str, table: Token, column: Option<Token>, new_name: Option<Token>) {
        if ![Some(table), column, new_name].into_iter().flatten().all(Token::is_word) {
            return;
        }
        let target = new_name.map_or("", |name| name.text).into();
        self.rows.push(match column {
            Some(column) => {
                Wiring { owner: table.text.into(), target, ..row(Wire::Column, column.line, verb, column.text) }
            }
            None => Wiring { target, ..row(Wire::Table, table.line, verb, table.text) },
        });
    }

    fn create(&mut self) {
        self.at.skip("or replace unlogged virtual materialized foreign external");
        let is_view = self.at.eat("view");
        if !is_view && !self.at.eat("table") {
            return;
        }
        let table = self.table_name();
        let is_virtual = self.at.eat("using");
        if is_virtual {
            self.at.advance();
        }
        // Anything else is prose, as in "create table users failed".
        let next = self.at.peek();
        if next.is("(") || next.is_any("as like partition") || (is_view && next.is("to")) {
            self.add(CREATE, table, None, None);
            if !is_view {
                self.column_list(table);
            }
        }
    }

    fn column_list(&mut self, table: Token) {
        if !self.at.eat("(") {
            return;
        }
        loop {
            self.column(table);
            self.at.skip_item();
            if !self.at.eat(",") {
                return;
            }
        }
    }

    /// Reads the name that starts the definition of a column, unless a constraint or an index stands there.
    fn column(&mut self, table: Token) {
        let [name, second, third] = [0, 1, 2].map(|steps| self.at.ahead(steps));
        // `KEY by_name (name)` is an index, and `key varchar(20)` a column.
        let has_list = second.is("(") || ((third.is("(") || third.is("using")) && !second.is_any(COLUMN_TYPES));
        let is_index = name.is_any("key index") && (has_list || self.at.ahead(3).is("type"));
        if !name.is_any(CONSTRAINTS) && !is_index && !second.is("=") {
            self.add(CREATE, table, Some(name), None);
        }
    }

    fn alter(&mut self) {
        let table = self.table_name();
        let mut action = self.at.peek();
        loop {
            // SQL Server lists several columns after one `ADD` or `DROP COLUMN`.
            if self.at.peek().is_any("add drop rename change") || self.at.peek().is_any(OTHER_ACTIONS) {
                action = self.at.advance();
            }
            let says_column = self.at.eat("column");
            self.at.skip(CONDITIONS);
            let next = self.at.peek();
            let is_no_column = !says_column && (next.is_any(CONSTRAINTS) || next.is_any("key index"));
            if action.is("add") && next.is("(") {
                self.column_list(table);
                self.at.eat(")");
            } else if action.is("add") {
                self.column(table);
            } else if is_no_column {
                action = next;
            } else if action.is("drop") {
                self.add(DROP, table, Some(next), None);
            } else if action.is("rename") && self.at.eat("to as") {
                let (_, new_name) = self.at.dotted();
                self.add(RENAME, table, None, Some(new_name));
            } else if action.is("rename") && self.at.ahead(1).is("to") {
                self.add(RENAME, table, Some(next), Some(self.at.ahead(2)));
            } else if action.is("rename") {
                self.add(RENAME, table, None, Some(next));
            } else if action.is("change") && !next.text.eq_ignore_ascii_case(self.at.ahead(1).text) {
                self.add(RENAME, table, Some(next), Some(self.at.ahead(1)));
            }
            self.at.skip_item();
            if !self.at.eat(",") {
                return;
            }
        }
    }

    fn drop_tables(&mut self) {
        self.at.eat("materialized");
        let mut has_more = self.at.eat("table view");
        while has_more {
            let table = self.table_name();
            let next = self.at.peek();
            if self.at.is_done() || next.is_any(", ; cascade restrict sync purge go") || next.line > table.line {
                self.add(DROP, table, None, None);
            }
            has_more = self.at.eat(",");
        }
    }

    fn rename_tables(&mut self) {
        loop {
            let table = self.table_name();
            if self.at.eat("to") {
                let new_name = self.table_name();
                self.add(RENAME, table, None, Some(new_name));
            }
            if !self.at.eat(",") {
                return;
            }
        }
    }
}
