//! Describes a query as steps over rows, in which each variable is a numbered slot.
//!
//! Invariant: a plan is made from the text of the query alone, and every slot that a stage names lies within its width.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use open_cypher::ast::{BinaryOperator, QuantifiedPredicateKind, UnaryOperator};

use super::aggregate::Aggregator;
use super::functions::Function;
use crate::query::graph::Value;
use crate::query::relations::{Direction, Label, LinkKind};

/// A position in a row.
pub type Slot = usize;

pub struct Plan {
    pub columns: Vec<String>,
    /// The queries that `UNION` joins. A query without it has one branch.
    pub branches: Vec<Vec<Stage>>,
    pub is_distinct: bool,
}

/// The clauses up to a `WITH` or `RETURN`. A row starts with the columns of the stage before.
pub struct Stage {
    pub steps: Vec<Step>,
    pub projection: Projection,
    /// The number of slots in a row.
    pub width: usize,
}

/// Takes one row, and passes any number of rows on to the next step.
pub enum Step {
    Scan(Scan),
    Expand(Expansion),
    Filter(Expr),
    Unwind {
        list: Expr,
        into: Slot,
    },
    /// If the steps match nothing, the row goes on with nulls in the slots that they would have filled.
    Optional {
        steps: Vec<Step>,
        slots: Range<Slot>,
    },
}

/// Puts one node after another into a slot. It may give too many, because filters still check every condition.
pub struct Scan {
    pub into: Slot,
    pub among: Among,
    /// The node must have one of these labels, if any are given.
    pub labels: Option<Vec<Label>>,
}

/// Where a scan needs to look, going by the conditions on its node.
pub enum Among {
    Id(Expr),
    Named(Expr),
    /// The expression gives what the path of the node's file starts with.
    InFiles(Expr),
    All,
}

/// Follows relationships from a node that the row already has.
pub struct Expansion {
    pub from: Slot,
    pub to: Slot,
    /// Whether `to` has a node already, which the relationship must reach.
    pub is_closing: bool,
    /// The slot for the relationship. It gets a list of them if `hops` is given.
    pub link: Slot,
    pub direction: Direction,
    pub kinds: Vec<LinkKind>,
    pub hops: Option<RangeInclusive<usize>>,
    /// Whether the pattern is walked from right to left.
    pub is_reversed: bool,
    /// The slots of the relationships that were matched earlier in the clause, which may not be used again.
    pub earlier_links: Vec<Slot>,
}

/// A `WITH` or a `RETURN`.
pub struct Projection {
    /// The slots that make up a row of the result, in order.
    pub columns: Vec<Slot>,
    /// The columns without aggregates. If there are aggregates, rows are grouped by these.
    pub keys: Vec<Column>,
    pub aggregates: Vec<Aggregate>,
    /// The columns with aggregates, which are worked out once for each group.
    pub group_columns: Vec<Column>,
    pub is_distinct: bool,
    pub order: Vec<Sort>,
    pub skip: usize,
    pub limit: usize,
}

pub struct Column {
    pub value: Expr,
    pub into: Slot,
}

pub struct Aggregate {
    pub aggregator: Aggregator,
    pub argument: Expr,
    pub is_distinct: bool,
    pub into: Slot,
}

pub struct Sort {
    pub by: Expr,
    pub is_descending: bool,
    pub nulls_first: bool,
}

#[derive(Clone)]
pub enum Expr {
    Constant(Value<'static>),
    Slot(Slot),
    List(Vec<Expr>),
    Property(Box<Expr>, &'static str),
    Unary(UnaryOperator, Box<Expr>),
    Binary(Box<Expr>, BinaryOperator, Box<Expr>),
    IsNull(Box<Expr>),
    /// Whether a node has any of the labels.
    HasLabel(Box<Expr>, Vec<Label>),
    Call(Function, Vec<Expr>),
    Case {
        arms: Vec<CaseArm>,
        otherwise: Box<Expr>,
    },
    /// The value of `map` for each item that passes the test.
    Comprehension {
        items: Box<ItemTest>,
        map: Box<Expr>,
    },
    /// Whether all, any, none or a single one of the items pass the test.
    Quantified {
        kind: QuantifiedPredicateKind,
        items: Box<ItemTest>,
    },
    Exists(Rc<[Step]>),
    Count(Rc<[Step]>),
}

#[derive(Clone)]
pub struct CaseArm {
    pub when: Expr,
    pub then: Expr,
}

/// `item IN list WHERE test`.
#[derive(Clone)]
pub struct ItemTest {
    pub item: Slot,
    pub list: Expr,
    pub test: Expr,
}

impl Expr {
    pub fn binary(left: Self, operator: BinaryOperator, right: Self) -> Self {
        Self::Binary(Box::new(left), operator, Box::new(right))
    }

    pub fn negation(operand: Self) -> Self {
        Self::Unary(UnaryOperator::Not, Box::new(operand))
    }

    pub fn not_null(operand: Self) -> Self {
        Self::negation(Self::IsNull(Box::new(operand)))
    }

    pub fn is_slot(&self, slot: Slot) -> bool {
        matches!(self, Self::Slot(own) if *own == slot)
    }
}
