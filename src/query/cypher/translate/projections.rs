//! Translates `WITH` and `RETURN`, with their `ORDER BY`, `SKIP` and `LIMIT`.
//!
//! Invariant: once rows are grouped or made distinct, an expression sees only the keys and the columns, since nothing
//! else has one value for each row of the result. Only the argument of an aggregate sees the variables from before.

use std::mem;

use open_cypher::ast::{self, ExprKind, NullOrder, ProjectionItemKind, SortDirection};

use super::translator::{Projected, Translator, Variable, says_distinct};
use crate::base::error::{Error, Result};
use crate::query::cypher::plan::{Column, Expr, Projection, Slot, Sort, Stage, Step};
use crate::query::graph::Value;

/// The items of a projection, sorted into those with aggregates and those without, which are its keys.
#[derive(Default)]
struct Items<'s, 'a> {
    /// Every column, under its name.
    columns: Vec<Variable>,
    keys: Vec<Column>,
    /// The keys that are plain variables.
    key_variables: Vec<Variable>,
    /// All other keys.
    key_expressions: Vec<Projected<'s>>,
    with_aggregates: Vec<ItemWithAggregate<'a>>,
}

/// It can be translated for good only when all keys are known, because it may use them.
struct ItemWithAggregate<'a> {
    expression: &'a ast::Expr,
    slot: Slot,
}

impl<'s> Translator<'s> {
    /// Ends a stage with a projection. It gives the names of the columns, and the stage.
    pub(super) fn finish_stage(
        &mut self,
        steps: Vec<Step>,
        clause: &ast::ProjectionClause,
    ) -> Result<(Vec<String>, Stage)> {
        let items = self.items(clause)?;
        let names = column_names(&items.columns)?;
        let projection = self.projection(clause, items)?;
        Ok((names, Stage { steps, projection, width: self.width }))
    }

    fn items<'a>(&mut self, clause: &'a ast::ProjectionClause) -> Result<Items<'s, 'a>> {
        let mut items = Items::default();
        for item in &clause.items {
            match &item.kind {
                ProjectionItemKind::Expression { expression, alias } => {
                    self.add_item(expression, alias.as_ref(), &mut items)?;
                }
                _ => self.add_all_variables(&mut items),
            }
        }
        Ok(items)
    }

    /// Spells out `*`.
    fn add_all_variables(&self, items: &mut Items) {
        for variable in &self.variables {
            items.columns.push(variable.clone());
            items.keys.push(Column { value: Expr::Slot(variable.slot), into: variable.slot });
            items.key_variables.push(variable.clone());
        }
    }

    fn add_item<'a>(
        &mut self,
        expression: &'a ast::Expr,
        alias: Option<&ast::Name>,
        items: &mut Items<'s, 'a>,
    ) -> Result<()> {
        let variable = match &expression.kind {
            ExprKind::Variable(name) => Some(name),
            _ => None,
        };
        let text = self.text(expression.span);
        let name = match alias.or(variable) {
            Some(name) => name.kind.text.clone(),
            None => text.to_owned(),
        };
        let slot = self.new_slot();
        items.columns.push(Variable { name, slot });

        // Translating the item is what shows whether it has an aggregate.
        self.aggregates = Some(Vec::new());
        let value = self.expression(expression)?;
        let aggregates = self.aggregates.take().unwrap_or_default();
        if !aggregates.is_empty() {
            items.with_aggregates.push(ItemWithAggregate { expression, slot });
            return Ok(());
        }

        items.keys.push(Column { value, into: slot });
        match variable {
            Some(name) => items.key_variables.push(Variable { name: name.kind.text.clone(), slot }),
            None => items.key_expressions.push(Projected { text, slot }),
        }
        Ok(())
    }

    fn projection(&mut self, clause: &ast::ProjectionClause, items: Items<'s, '_>) -> Result<Projection> {
        let is_distinct = says_distinct(clause.quantifier.as_ref());
        if is_distinct || !items.with_aggregates.is_empty() {
            self.ungrouped_variables = mem::replace(&mut self.variables, items.key_variables);
            self.projected = items.key_expressions;
        }
        self.aggregates = Some(Vec::new());
        let group_columns = self.group_columns(&items.with_aggregates)?;

        // `ORDER BY count(x)` may bring an aggregate of its own, but only to rows that are grouped anyway.
        if self.aggregates.as_ref().is_some_and(Vec::is_empty) {
            self.aggregates = None;
        }
        self.variables.extend_from_slice(&items.columns);
        let order = self.order(clause.order_by.as_ref())?;
        let aggregates = self.aggregates.take().unwrap_or_default();

        let skip = self.row_count(clause.skip.as_ref().or(clause.offset.as_ref()))?.unwrap_or(0);
        let limit = self.row_count(clause.limit.as_ref())?.unwrap_or(usize::MAX);
        let columns = items.columns.iter().map(|column| column.slot).collect();
        Ok(Projection { columns, keys: items.keys, aggregates, group_columns, is_distinct, order, skip, limit })
    }

    fn group_columns(&mut self, items: &[ItemWithAggregate]) -> Result<Vec<Column>> {
        let mut columns = Vec::new();
        for item in items {
            columns.push(Column { value: self.expression(item.expression)?, into: item.slot });
        }
        // `ORDER BY` may repeat these columns, but they do not see each other.
        for item in items {
            self.projected.push(Projected { text: self.text(item.expression.span), slot: item.slot });
        }
        Ok(columns)
    }

    fn order(&mut self, order_by: Option<&ast::OrderBy>) -> Result<Vec<Sort>> {
        let Some(order_by) = order_by else { return Ok(Vec::new()) };
        order_by.items.iter().map(|item| self.sort(item)).collect()
    }

    fn sort(&mut self, item: &ast::SortItem) -> Result<Sort> {
        let is_descending = item.direction.as_ref().is_some_and(|word| matches!(word.kind, SortDirection::Descending));
        let nulls_first = match &item.nulls {
            Some(word) => matches!(word.kind, NullOrder::First),
            None => is_descending,
        };
        Ok(Sort { by: self.expression(&item.expression)?, is_descending, nulls_first })
    }

    /// The number that follows a `SKIP` or a `LIMIT`, if the clause has one.
    fn row_count(&mut self, written: Option<&ast::Expr>) -> Result<Option<usize>> {
        let Some(written) = written else { return Ok(None) };
        match self.scoped(|inner| inner.expression(written))? {
            Expr::Constant(Value::Integer(count @ 0..)) => Ok(Some(count as usize)),
            _ => Err(self.unsupported("this SKIP or LIMIT", written.span, "write a whole number, 0 or more")),
        }
    }
}

fn column_names(columns: &[Variable]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for Variable { name, .. } in columns {
        if names.contains(name) {
            return Err(Error::usage(format!("two columns are called `{name}`")).hint("rename one with AS"));
        }
        names.push(name.clone());
    }
    Ok(names)
}
