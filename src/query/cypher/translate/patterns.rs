//! Patterns → scans and expansions, starting from the node that is cheapest to find, with each condition
//! checked as soon as its variables have values.

use std::ops::RangeInclusive;

use open_cypher::ast::{
    self, BinaryOperator, ExprKind, LabelExpressionKind, PathFactorKind, QuantifierKind, RelationshipDirection,
};

use super::Translator;
use super::expressions::{binary, property};
use crate::base::error::Result;
use crate::query::cypher::plan::{Among, Expansion, Expr, Slot, Step};
use crate::query::relations::{Direction, LinkKind};

const MAX_HOPS: usize = 15;

/// With the slots that it reads.
type Condition = (Expr, Vec<Slot>);

/// A pattern's parts, before an order is chosen for them.
#[derive(Default)]
struct Parts {
    /// The slots that have no value yet.
    unknown: Vec<Slot>,
    nodes: Vec<Slot>,
    links: Vec<Expansion>,
    conditions: Vec<Condition>,
}

impl Translator<'_> {
    pub(super) fn pattern(&mut self, pattern: &ast::Pattern, condition: Option<&ast::Expr>) -> Result<Vec<Step>> {
        let (mut parts, first_new) = (Parts::default(), self.width);
        let mut written = Vec::new();
        for part in &pattern.parts {
            if part.kind.binding.is_some() || part.kind.selector.is_some() {
                let instead = "name the relationships, as in -[r:CALLS*1..3]->, and use size(r); trace_call_path gives shortest paths";
                return Err(self.unsupported("a named or shortest path", part.span, instead));
            }
            let (mut left, mut link) = (None, None);
            for factor in &part.kind.path.kind.factors {
                match (&factor.kind, left) {
                    (PathFactorKind::Node(node), _) if left.is_some() == link.is_some() => {
                        let known = node.variable.as_ref().and_then(|name| self.find(name));
                        let slot = known.unwrap_or_else(|| self.slot_for(&node.variable));
                        parts.nodes.push(slot);
                        parts.links.extend(link.take().map(|link| Expansion { to: slot, ..link }));
                        // A variable that an OPTIONAL MATCH left null matches nothing.
                        let present =
                            Expr::Unary(ast::UnaryOperator::Not, Expr::IsNull(Expr::Slot(slot).into()).into());
                        let labelled = node
                            .labels
                            .as_ref()
                            .map(|labels| self.has_labels(&Expr::Slot(slot), labels))
                            .transpose()?;
                        parts.conditions.extend(labelled.or(known.map(|_| present)).map(|test| (test, vec![slot])));
                        written.push((slot, &node.properties, &node.where_clause));
                        left = Some(slot);
                    }
                    (PathFactorKind::Relationship(relationship), Some(from)) if link.is_none() => {
                        let made = self.relationship(relationship, from, factor)?;
                        written.push((made.link, &relationship.properties, &relationship.where_clause));
                        link = Some(made);
                    }
                    _ => {
                        return Err(self.unsupported(
                            "this pattern",
                            factor.span,
                            "write nodes and relationships in turn, as in (a)-[:CALLS*1..3]->(b)",
                        ));
                    }
                }
            }
            if link.is_some() {
                return Err(self.unsupported("a pattern that ends in a relationship", part.span, "end it with ()"));
            }
        }
        parts.unknown = (first_new..self.width).collect();
        for (slot, properties, condition) in written {
            self.properties(slot, properties.as_deref(), &mut parts.conditions)?;
            self.conditions(condition.as_deref(), &mut parts.conditions)?;
        }
        self.conditions(condition, &mut parts.conditions)?;
        Ok(parts.into_steps())
    }

    fn slot_for(&mut self, variable: &Option<ast::Name>) -> Slot {
        match variable {
            Some(name) => self.declare(name),
            None => self.slot(),
        }
    }

    fn relationship(
        &mut self,
        written: &ast::RelationshipPattern,
        from: Slot,
        factor: &ast::PathFactor,
    ) -> Result<Expansion> {
        let hops = written
            .legacy_quantifier
            .as_ref()
            .or(written.graph_quantifier.as_ref())
            .map(|hops| self.hops(hops))
            .transpose()?;
        if written.variable.as_ref().is_some_and(|name| self.find(name).is_some()) {
            return Err(self.unsupported(
                "matching a relationship's variable again",
                factor.span,
                "use startNode() and endNode()",
            ));
        }
        if hops.is_some() && (written.properties.is_some() || written.where_clause.is_some()) {
            return Err(self.unsupported(
                "a condition inside a variable length",
                factor.span,
                "use WHERE all(x IN r WHERE …)",
            ));
        }
        Ok(Expansion {
            from,
            to: from,
            is_closing: false,
            link: self.slot_for(&written.variable),
            direction: match written.direction.kind {
                RelationshipDirection::Left => Direction::Inbound,
                RelationshipDirection::Right => Direction::Outbound,
                _ => Direction::Both,
            },
            kinds: written.labels.as_ref().map_or_else(|| Ok(LinkKind::usual()), |types| self.link_kinds(types))?,
            hops,
            is_reversed: false,
            taken: Vec::new(),
        })
    }

    fn link_kinds(&self, types: &ast::LabelExpression) -> Result<Vec<LinkKind>> {
        match &types.kind {
            LabelExpressionKind::Name(name) => Ok(vec![LinkKind::named(&name.kind.text)?]),
            LabelExpressionKind::Or(parts) => {
                Ok(parts.iter().map(|part| self.link_kinds(part)).collect::<Result<Vec<_>>>()?.concat())
            }
            _ => Err(self.unsupported("this expression of types", types.span, "list them, as in :CALLS|USAGE")),
        }
    }

    fn hops(&self, quantifier: &ast::Quantifier) -> Result<RangeInclusive<usize>> {
        // `*..3` starts at one hop, and `{,3}` at none.
        let least = if self.text(quantifier.span).starts_with('{') { "0" } else { "1" };
        let bounds = match &quantifier.kind {
            QuantifierKind::Fixed(count) => Some((count.as_str(), count)),
            QuantifierKind::Range { lower, upper: Some(upper) } => Some((lower.as_deref().unwrap_or(least), upper)),
            _ => None,
        };
        let hops = bounds.and_then(|(lower, upper)| Some(lower.parse().ok()?..=upper.parse().ok()?));
        hops.filter(|hops| *hops.end() <= MAX_HOPS).ok_or_else(|| {
            self.unsupported(
                &format!("a length without a bound of {MAX_HOPS} or less"),
                quantifier.span,
                "write one such as *1..3",
            )
        })
    }

    fn properties(&mut self, slot: Slot, map: Option<&ast::Expr>, conditions: &mut Vec<Condition>) -> Result<()> {
        let Some(map) = map else { return Ok(()) };
        let ExprKind::Map(entries) = &map.kind else {
            return Err(self.unsupported("a parameter", map.span, "write its value in the query"));
        };
        for entry in entries {
            let (value, mut reads) = self.condition(&entry.value)?;
            reads.push(slot);
            let own = Expr::Property(Expr::Slot(slot).into(), property(&entry.key)?);
            conditions.push((binary(own, BinaryOperator::Equal, value), reads));
        }
        Ok(())
    }

    fn conditions(&mut self, whole: Option<&ast::Expr>, conditions: &mut Vec<Condition>) -> Result<()> {
        let mut pending = Vec::from_iter(whole);
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Binary { left, operator, right } if operator.kind == BinaryOperator::And => {
                    pending.extend([&**right, left])
                }
                _ => conditions.push(self.condition(expr)?),
            }
        }
        Ok(())
    }

    fn condition(&mut self, expr: &ast::Expr) -> Result<Condition> {
        let earlier = self.used.len();
        Ok((self.scoped(|inner| inner.expression(expr))?, self.used[earlier..].to_vec()))
    }
}

impl Parts {
    fn into_steps(mut self) -> Vec<Step> {
        let (mut steps, mut taken) = (Vec::new(), Vec::new());
        loop {
            let is_known = |slot: &Slot| !self.unknown.contains(slot);
            let ready = self.conditions.extract_if(.., |(_, reads)| reads.iter().all(is_known));
            steps.extend(ready.map(|(test, _)| Step::Filter(test)));
            let known_ends = |link: &Expansion| [link.from, link.to].into_iter().filter(is_known).count();
            let next = (0..self.links.len())
                .rev()
                .filter(|at| known_ends(&self.links[*at]) > 0)
                .max_by_key(|at| known_ends(&self.links[*at]));
            if let Some(mut link) = next.map(|at| self.links.remove(at)) {
                if !is_known(&link.from) {
                    link = Expansion {
                        from: link.to,
                        to: link.from,
                        direction: link.direction.reversed(),
                        is_reversed: true,
                        ..link
                    };
                }
                (link.is_closing, link.taken) = (is_known(&link.to), taken.clone());
                taken.push(link.link);
                self.unknown.retain(|slot| ![link.to, link.link].contains(slot));
                steps.push(Step::Expand(link));
                continue;
            }
            let scans = self.nodes.iter().filter(|slot| !is_known(slot)).map(|slot| self.scan(*slot));
            let Some((_, slot, scan)) = scans.min_by_key(|(cost, ..)| *cost) else { return steps };
            self.unknown.retain(|other| *other != slot);
            steps.push(scan);
        }
    }

    /// With a rank of its cost.
    fn scan(&self, slot: Slot) -> ((u8, isize), Slot, Step) {
        let is_own = |expr: &Expr| matches!(expr, Expr::Slot(own) if *own == slot);
        let own = self
            .conditions
            .iter()
            .filter(|(_, reads)| reads.iter().filter(|read| self.unknown.contains(read)).all(|read| *read == slot));
        let (mut best, mut labels) = ((4, Among::All), None);
        for (test, reads) in own.clone() {
            match test {
                Expr::HasLabel(node, some) if is_own(node) => labels = Some(some.clone()),
                Expr::Binary(left, operator, value) if reads.iter().filter(|read| **read == slot).count() == 1 => {
                    let Expr::Property(node, name) = &**left else { continue };
                    let found = match (*name, operator) {
                        ("qualified_name", BinaryOperator::Equal) => (0, Among::Id(*value.clone())),
                        ("name", BinaryOperator::Equal) => (1, Among::Named(*value.clone())),
                        ("file_path", BinaryOperator::Equal | BinaryOperator::StartsWith) => {
                            (3, Among::InFiles(*value.clone()))
                        }
                        _ => continue,
                    };
                    if is_own(node) && found.0 < best.0 {
                        best = found;
                    }
                }
                _ => {}
            }
        }
        let is_rare = labels.as_ref().is_some_and(|labels| labels.iter().all(|label| label.is_of_services()));
        (
            (if is_rare { best.0.min(2) } else { best.0 }, -(own.count() as isize)),
            slot,
            Step::Scan { into: slot, among: best.1, labels },
        )
    }
}
