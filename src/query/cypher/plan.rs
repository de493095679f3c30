//! A query as steps over rows, in which each variable is a numbered slot.

use std::ops::RangeInclusive;

use open_cypher::ast::{BinaryOperator, QuantifiedPredicateKind, UnaryOperator};

use super::aggregate::Aggregator;
use super::functions::Function;
use crate::query::graph::Value;
use crate::query::relations::{Direction, Label, LinkKind};

pub type Slot = usize;

pub struct Plan {
    pub columns: Vec<String>,
    /// The queries that `UNION` joins.
    pub branches: Vec<Vec<Stage>>,
    pub is_distinct: bool,
}

/// The clauses up to a `WITH` or `RETURN`. A row starts with the columns of the stage before.
pub struct Stage {
    pub steps: Vec<Step>,
    pub projection: Projection,
    pub width: usize,
}

pub enum Step {
    Scan {
        into: Slot,
        among: Among,
        labels: Option<Vec<Label>>,
    },
    Expand(Expansion),
    Filter(Expr),
    Unwind(Expr, Slot),
    /// If the steps match nothing, the row goes on with these slots null.
    Optional(Vec<Step>, std::ops::Range<Slot>),
}

/// Where a scan need look, going by the conditions on its node. They are still checked.
pub enum Among {
    Id(Expr),
    Named(Expr),
    /// What the file's path starts with.
    InFiles(Expr),
    All,
}

pub struct Expansion {
    pub from: Slot,
    pub to: Slot,
    /// Whether `to` has a node already, which the relationship must reach.
    pub is_closing: bool,
    pub link: Slot,
    pub direction: Direction,
    pub kinds: Vec<LinkKind>,
    /// With a range, `link` holds a list.
    pub hops: Option<RangeInclusive<usize>>,
    /// It is walked from right to left.
    pub is_reversed: bool,
    /// The relationships matched earlier in the clause, which it may not use again.
    pub taken: Vec<Slot>,
}

pub struct Projection {
    pub columns: Vec<Slot>,
    /// The columns without aggregates.
    pub keys: Vec<(Slot, Expr)>,
    pub aggregates: Vec<(Slot, Aggregate)>,
    /// The columns with aggregates.
    pub results: Vec<(Slot, Expr)>,
    pub is_distinct: bool,
    pub order: Vec<Sort>,
    pub skip: usize,
    pub limit: usize,
}

pub struct Aggregate {
    pub aggregator: Aggregator,
    pub of: Expr,
    pub is_distinct: bool,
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
    HasLabel(Box<Expr>, Vec<Label>),
    Call(Function, Vec<Expr>),
    /// Conditions with their results, and the result if none holds.
    Case(Vec<(Expr, Expr)>, Box<Expr>),
    /// The items of a list that pass a test, each mapped.
    Comprehension {
        item: Slot,
        list: Box<Expr>,
        test: Box<Expr>,
        map: Box<Expr>,
    },
    Quantified {
        kind: QuantifiedPredicateKind,
        item: Slot,
        list: Box<Expr>,
        test: Box<Expr>,
    },
    Exists(std::rc::Rc<[Step]>),
    Count(std::rc::Rc<[Step]>),
}
