//! Takes a pattern apart into nodes, relationships and conditions, which `ordering` then turns into steps.
//!
//! Invariant: all variables of a pattern are declared before any of its conditions is translated, so a condition may
//! use a variable that is written to its right.

use std::ops::RangeInclusive;

use open_cypher::ast::{
    self, BinaryOperator, ExprKind, LabelExpressionKind, PathFactorKind, QuantifierKind, RelationshipDirection,
};
use open_cypher::span::Span;

use super::expressions::property_name;
use super::ordering::{Condition, Parts};
use super::translator::Translator;
use crate::base::error::Result;
use crate::query::cypher::plan::{Expansion, Expr, Slot, Step};
use crate::query::relations::{Direction, LinkKind};

const MAX_HOPS: usize = 15;

/// What is written inside the brackets of a node or a relationship, and is translated after the whole pattern.
struct InlineConditions<'a> {
    slot: Slot,
    properties: Option<&'a ast::Expr>,
    where_clause: Option<&'a ast::Expr>,
}

impl Translator<'_> {
    pub(super) fn pattern(&mut self, pattern: &ast::Pattern, where_clause: Option<&ast::Expr>) -> Result<Vec<Step>> {
        let first_new_slot = self.width;
        let mut parts = Parts::default();
        let mut inline_conditions = Vec::new();
        for path in &pattern.parts {
            inline_conditions.extend(self.add_path(path, &mut parts)?);
        }
        parts.unfilled = (first_new_slot..self.width).collect();

        for inline in inline_conditions {
            if let Some(properties) = inline.properties {
                self.add_property_conditions(inline.slot, properties, &mut parts)?;
            }
            if let Some(condition) = inline.where_clause {
                self.add_conditions(condition, &mut parts)?;
            }
        }
        if let Some(condition) = where_clause {
            self.add_conditions(condition, &mut parts)?;
        }
        Ok(parts.into_steps())
    }

    /// Adds one chain of nodes and relationships, such as `(a)-->(b)<--(c)`.
    fn add_path<'a>(&mut self, path: &'a ast::PatternPart, parts: &mut Parts) -> Result<Vec<InlineConditions<'a>>> {
        if path.kind.binding.is_some() || path.kind.selector.is_some() {
            let hint = "name the relationships, as in -[r:CALLS*1..3]->, and use size(r); \
                        trace_call_path gives shortest paths";
            return Err(self.unsupported("a named or shortest path", path.span, hint));
        }
        let mut inline_conditions = Vec::new();
        // It is `None` where a node must come next.
        let mut last_node: Option<Slot> = None;
        // The relationship that waits for the node on its right.
        let mut open_expansion: Option<Expansion> = None;
        for factor in &path.kind.path.kind.factors {
            match (&factor.kind, last_node) {
                (PathFactorKind::Node(node), None) => {
                    let slot = self.add_node(node, parts)?;
                    if let Some(expansion) = open_expansion.take() {
                        parts.expansions.push(Expansion { to: slot, ..expansion });
                    }
                    inline_conditions.push(InlineConditions {
                        slot,
                        properties: node.properties.as_deref(),
                        where_clause: node.where_clause.as_deref(),
                    });
                    last_node = Some(slot);
                }
                (PathFactorKind::Relationship(relationship), Some(from)) => {
                    let expansion = self.relationship(relationship, from, factor.span)?;
                    inline_conditions.push(InlineConditions {
                        slot: expansion.link,
                        properties: relationship.properties.as_deref(),
                        where_clause: relationship.where_clause.as_deref(),
                    });
                    open_expansion = Some(expansion);
                    last_node = None;
                }
                _ => {
                    let hint = "write nodes and relationships in turn, as in (a)-[:CALLS*1..3]->(b)";
                    return Err(self.unsupported("this pattern", factor.span, hint));
                }
            }
        }
        if open_expansion.is_some() {
            return Err(self.unsupported("a pattern that ends in a relationship", path.span, "end it with ()"));
        }
        Ok(inline_conditions)
    }

    fn add_node(&mut self, node: &ast::NodePattern, parts: &mut Parts) -> Result<Slot> {
        let earlier_slot = node.variable.as_ref().and_then(|name| self.read_variable(name));
        let slot = match earlier_slot {
            Some(slot) => slot,
            None => self.new_slot_for(node.variable.as_ref()),
        };
        parts.nodes.push(slot);
        if let Some(labels) = &node.labels {
            let test = self.label_test(&Expr::Slot(slot), labels)?;
            parts.conditions.push(Condition { test, reads: vec![slot] });
        } else if earlier_slot.is_some() {
            // A variable that an `OPTIONAL MATCH` left null matches nothing. A test of labels rules that out too.
            parts.conditions.push(Condition { test: Expr::not_null(Expr::Slot(slot)), reads: vec![slot] });
        }
        Ok(slot)
    }

    fn new_slot_for(&mut self, variable: Option<&ast::Name>) -> Slot {
        match variable {
            Some(name) => self.declare(name),
            None => self.new_slot(),
        }
    }

    /// The caller sets `to`, and `ordering` sets all that depends on the order of the steps.
    fn relationship(&mut self, written: &ast::RelationshipPattern, from: Slot, span: Span) -> Result<Expansion> {
        let hops = match written.legacy_quantifier.as_ref().or(written.graph_quantifier.as_ref()) {
            Some(quantifier) => Some(self.hops(quantifier)?),
            None => None,
        };
        if let Some(name) = &written.variable
            && self.read_variable(name).is_some()
        {
            let hint = "use startNode() and endNode()";
            return Err(self.unsupported("matching a relationship's variable again", span, hint));
        }
        if hops.is_some() && (written.properties.is_some() || written.where_clause.is_some()) {
            return Err(self.unsupported(
                "a condition inside a variable length",
                span,
                "use WHERE all(x IN r WHERE …)",
            ));
        }
        let link = self.new_slot_for(written.variable.as_ref());
        let direction = match written.direction.kind {
            RelationshipDirection::Left => Direction::Inbound,
            RelationshipDirection::Right => Direction::Outbound,
            _ => Direction::Both,
        };
        let kinds = match &written.labels {
            Some(types) => self.link_kinds(types)?,
            None => LinkKind::usual(),
        };
        Ok(Expansion {
            from,
            to: from,
            is_closing: false,
            link,
            direction,
            kinds,
            hops,
            is_reversed: false,
            earlier_links: Vec::new(),
        })
    }

    fn link_kinds(&self, types: &ast::LabelExpression) -> Result<Vec<LinkKind>> {
        match &types.kind {
            LabelExpressionKind::Name(name) => Ok(vec![LinkKind::named(&name.kind.text)?]),
            LabelExpressionKind::Or(alternatives) => {
                let mut kinds = Vec::new();
                for alternative in alternatives {
                    kinds.extend(self.link_kinds(alternative)?);
                }
                Ok(kinds)
            }
            _ => Err(self.unsupported("this expression of types", types.span, "list them, as in :CALLS|USAGE")),
        }
    }

    fn hops(&self, quantifier: &ast::Quantifier) -> Result<RangeInclusive<usize>> {
        if let Some(hops) = self.written_hops(quantifier)
            && *hops.end() <= MAX_HOPS
        {
            return Ok(hops);
        }
        let construct = format!("a length without a bound of {MAX_HOPS} or less");
        Err(self.unsupported(&construct, quantifier.span, "write one such as *1..3"))
    }

    /// It gives `None` if there is no upper bound, or if a bound cannot be read as a number.
    fn written_hops(&self, quantifier: &ast::Quantifier) -> Option<RangeInclusive<usize>> {
        match &quantifier.kind {
            QuantifierKind::Fixed(count) => {
                let count = count.parse().ok()?;
                Some(count..=count)
            }
            QuantifierKind::Range { lower, upper: Some(upper) } => {
                let least = match lower {
                    Some(lower) => lower.parse().ok()?,
                    // `{,3}` starts at no hops, and `*..3` at one.
                    None if self.text(quantifier.span).starts_with('{') => 0,
                    None => 1,
                };
                let most = upper.parse().ok()?;
                Some(least..=most)
            }
            _ => None,
        }
    }

    /// `{name: 'a'}` becomes the condition that the `name` of what is in `slot` equals `'a'`.
    fn add_property_conditions(&mut self, slot: Slot, properties: &ast::Expr, parts: &mut Parts) -> Result<()> {
        let ExprKind::Map(entries) = &properties.kind else {
            return Err(self.unsupported_parameter(properties.span));
        };
        for entry in entries {
            let Condition { test: wanted, mut reads } = self.condition(&entry.value)?;
            reads.push(slot);
            let property = Expr::Property(Box::new(Expr::Slot(slot)), property_name(&entry.key)?);
            parts.conditions.push(Condition { test: Expr::binary(property, BinaryOperator::Equal, wanted), reads });
        }
        Ok(())
    }

    /// Splits a condition at each `AND`, so that every piece can be checked as early as its own variables allow.
    fn add_conditions(&mut self, whole: &ast::Expr, parts: &mut Parts) -> Result<()> {
        let mut pending = vec![whole];
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Binary { left, operator, right } if operator.kind == BinaryOperator::And => {
                    pending.push(right);
                    pending.push(left);
                }
                _ => parts.conditions.push(self.condition(expr)?),
            }
        }
        Ok(())
    }

    fn condition(&mut self, expr: &ast::Expr) -> Result<Condition> {
        let earlier_reads = self.slots_read.len();
        let test = self.scoped(|inner| inner.expression(expr))?;
        Ok(Condition { test, reads: self.slots_read[earlier_reads..].to_vec() })
    }
}
