//! `WITH` and `RETURN`.

use open_cypher::ast::{self, ExprKind, NullOrder, ProjectionItemKind, SetQuantifier, SortDirection};

use super::Translator;
use crate::base::error::{Error, Result};
use crate::query::cypher::plan::{Expr, Projection, Sort};
use crate::query::graph::Value;

impl Translator<'_> {
    /// With the names of its columns.
    pub(super) fn projection(&mut self, clause: &ast::ProjectionClause) -> Result<(Vec<String>, Projection)> {
        let (mut named, mut keys, mut with_aggregates) = (Vec::new(), Vec::new(), Vec::new());
        let (mut projected, mut grouped) = (Vec::new(), Vec::new());
        for item in &clause.items {
            let ProjectionItemKind::Expression { expression, alias } = &item.kind else {
                for (name, from) in self.variables.clone() {
                    keys.push((from, Expr::Slot(from)));
                    grouped.push((name.clone(), from));
                    named.push((name, from));
                }
                continue;
            };
            let variable = if let ExprKind::Variable(name) = &expression.kind { Some(name) } else { None };
            let (slot, written) = (self.slot(), self.text(expression.span));
            named.push((alias.as_ref().or(variable).map_or(written, |name| &name.kind.text).to_owned(), slot));
            self.aggregates = Some(Vec::new());
            let value = self.expression(expression)?;
            if self.aggregates.take().is_some_and(|found| found.is_empty()) {
                keys.push((slot, value));
                grouped.extend(variable.map(|name| (name.kind.text.clone(), slot)));
                projected.extend(variable.is_none().then_some((written, slot)));
            } else {
                with_aggregates.push((slot, expression));
            }
        }
        let names: Vec<String> = named.iter().map(|(name, _)| name.clone()).collect();
        if let Some((_, name)) = names.iter().enumerate().find(|(at, name)| names[..*at].contains(name)) {
            return Err(Error::new(format!("two columns are called `{name}`")).hint("rename one with AS"));
        }

        let is_distinct = clause.quantifier.as_ref().is_some_and(|word| matches!(word.kind, SetQuantifier::Distinct));
        if is_distinct || !with_aggregates.is_empty() {
            self.ungrouped = std::mem::replace(&mut self.variables, grouped);
            self.projected = projected;
        }
        self.aggregates = Some(Vec::new());
        let results =
            with_aggregates.iter().map(|(slot, expr)| Ok((*slot, self.expression(expr)?))).collect::<Result<_>>()?;
        let written: Vec<_> = with_aggregates.iter().map(|(slot, expr)| (self.text(expr.span), *slot)).collect();
        self.projected.extend(written);
        // `ORDER BY count(x)` may bring an aggregate of its own, but only to rows that are grouped anyway.
        self.aggregates = self.aggregates.take().filter(|found| !found.is_empty());
        self.variables.extend(named.clone());
        let order =
            clause.order_by.iter().flat_map(|order| &order.items).map(|item| self.sort(item)).collect::<Result<_>>()?;
        let projection = Projection {
            columns: named.into_iter().map(|(_, slot)| slot).collect(),
            keys,
            aggregates: self.aggregates.take().unwrap_or_default(),
            results,
            is_distinct,
            order,
            skip: self.count(clause.skip.as_ref().or(clause.offset.as_ref()), 0)?,
            limit: self.count(clause.limit.as_ref(), usize::MAX)?,
        };
        Ok((names, projection))
    }

    fn sort(&mut self, item: &ast::SortItem) -> Result<Sort> {
        let is_descending = item.direction.as_ref().is_some_and(|word| matches!(word.kind, SortDirection::Descending));
        let nulls_first = item.nulls.as_ref().map_or(is_descending, |word| matches!(word.kind, NullOrder::First));
        Ok(Sort { by: self.expression(&item.expression)?, is_descending, nulls_first })
    }

    fn count(&mut self, written: Option<&ast::Expr>, absent: usize) -> Result<usize> {
        let Some(written) = written else { return Ok(absent) };
        match self.scoped(|inner| inner.expression(written))? {
            Expr::Constant(Value::Integer(count @ 0..)) => Ok(count as usize),
            _ => Err(self.unsupported("this SKIP or LIMIT", written.span, "write a whole number, 0 or more")),
        }
    }
}
