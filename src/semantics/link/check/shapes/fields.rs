//! Checks that code which makes an instance of a class, or takes one apart, has a value for each field.
//!
//! Invariant: code that names a field which the class lacks gets no complaint here. That name is the error, and the
//! field that seems to be missing is most likely the same one, renamed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::listed;
use crate::base::kinds::Kind;
use crate::base::rules::UseRule;
use crate::base::text::count;
use crate::semantics::facts::{Demand, Expr, ExprId, Form, Mark, NameHash, Space};
use crate::semantics::link::arguments::Arguments;
use crate::semantics::link::calls::CONSTRUCTOR;
use crate::semantics::link::check::Checker;
use crate::semantics::link::program::GlobalSymbol;
use crate::semantics::link::value::Value;

impl<'p> Checker<'p> {
    pub(super) fn check_named_fields(&mut self, demand: &Demand, class: ExprId, names: &[String]) -> Option<()> {
        let class = self.class_named(class, Space::TYPE)?;
        self.check_given(demand, class, &names.iter().map(|name| NameHash::of(name)).collect())
    }

    pub(super) fn check_keys(&mut self, demand: &Demand, dictionary: ExprId, names: &[String]) -> Option<()> {
        let dictionary = self.evaluator.value(self.file, dictionary);
        let class = self.own_class(&dictionary)?;
        self.evaluator.keyed(dictionary).class()?;
        self.check_given(demand, class, &names.iter().map(|name| NameHash::of(name)).collect())
    }

    fn check_given(&mut self, demand: &Demand, class: GlobalSymbol, given: &FxHashSet<NameHash>) -> Option<()> {
        let mut fields = self.fields_of(class)?;
        fields.retain(|&field| !self.is_marked(field, Mark::Supplied));
        let instance = Value::plain_object(class);
        if given.iter().any(|&name| self.evaluator.instance_member(&instance, name, Space::ANY).is_none()) {
            return None;
        }
        let is_lacking =
            |&field: &GlobalSymbol| self.is_always(field, Mark::Required) && !given.contains(&self.program.name(field));
        let lacking: Vec<GlobalSymbol> = fields.into_iter().filter(is_lacking).collect();
        self.complain_of_fields(demand, class, &lacking)
    }

    /// The members that a class declares or inherits, those of its furthest base first. One that is declared again keeps
    /// its place. It is `None` if something may change which of them are required.
    fn fields_of(&mut self, class: GlobalSymbol) -> Option<Vec<GlobalSymbol>> {
        let mut fields = Vec::new();
        let mut places = FxHashMap::default();
        for ancestor in self.own_lineage(class).into_iter().rev() {
            for part in self.parts_of(ancestor) {
                if self.is_marked(part, Mark::Rewritten) {
                    return None;
                }
                for member in self.declared_in(part) {
                    let is_field =
                        self.program.kind(member) == Kind::Field && self.program.form(member) != Form::Assigned;
                    if !is_field && !self.is_marked(member, Mark::Required) {
                        continue;
                    }
                    let place = *places.entry(self.program.name(member)).or_insert(fields.len());
                    if place == fields.len() {
                        fields.push(member);
                    } else if self.is_marked(fields[place], Mark::Parameter) && !self.is_marked(member, Mark::Parameter)
                    {
                        return None;
                    } else {
                        fields[place] = member;
                    }
                }
            }
        }
        Some(fields)
    }

    fn complain_of_fields(&mut self, demand: &Demand, class: GlobalSymbol, lacking: &[GlobalSymbol]) -> Option<()> {
        lacking.first()?;
        let names = listed(lacking.iter().map(|&field| self.program.name_text(field)));
        let name = self.shown_name(class);
        let reason = format!("this {name} lacks the required {names}");
        self.complain(demand, UseRule::MissingField, reason, &[lacking, &[class]].concat()).subject = name.to_owned();
        Some(())
    }

    pub(super) fn check_listed_fields(&mut self, demand: &Demand, class: ExprId, given: usize) -> Option<()> {
        let class = self.class_named(class, Space::TERM)?;
        self.check_field_count(demand, class, given)
    }

    fn check_field_count(&mut self, demand: &Demand, class: GlobalSymbol, given: usize) -> Option<()> {
        let wanted = self.details(class)?.positions?;
        if wanted == given {
            return None;
        }
        let name = self.shown_name(class);
        let reason = format!("this {name} has {}, but it takes {wanted}", count(given, "value"));
        let rule = if given < wanted { UseRule::MissingField } else { UseRule::WrongArguments };
        self.complain_of_class(demand, rule, reason, class)
    }

    /// Makes a complaint that a change to any field of the class explains.
    fn complain_of_class(&mut self, demand: &Demand, rule: UseRule, reason: String, class: GlobalSymbol) -> Option<()> {
        let mut rests_on = self.fields_of(class)?;
        rests_on.reverse();
        rests_on.push(class);
        let (subject, any_member) = (self.shown_name(class), self.member_name(class, ""));
        let complaint = self.complain(demand, rule, reason, &rests_on);
        complaint.subject = subject.to_owned();
        complaint.lacks = vec![any_member];
        Some(())
    }

    pub(super) fn check_construction(&mut self, demand: &Demand, call: ExprId) -> Option<()> {
        let Expr::Call { callee, args } = self.program.facts(self.file).expr(call) else { return None };
        let args = self.evaluator.arguments(self.file, args);
        let class = self.class_named(*callee, Space::TERM)?;
        // A variable that holds a class may well hold a subclass of it.
        let named = self.evaluator.resolve(self.file, *callee, Space::TERM).first_definition();
        let is_named = named.is_some_and(|symbol| self.program.whole(symbol) == class);
        if is_named && self.check_instantiable(demand, class).is_some() {
            return Some(());
        }
        if args.open_ended {
            None
        } else if self.details(class)?.positions.is_some() {
            self.check_field_count(demand, class, args.exprs.len())
        } else if !is_named && self.program.rules(self.file).is_dynamic {
            None
        } else if self.evaluator.keyed(Value::plain_object(class)).is_known() {
            let facts = self.program.facts(self.file);
            let label = |&arg: &ExprId| match *facts.expr(arg) {
                Expr::Keyword(label, _) => Some(facts.names.hash(label)),
                _ => None,
            };
            self.check_given(demand, class, &args.exprs.iter().map(label).collect::<Option<_>>()?)
        } else if self.evaluator.instance_member(&Value::plain_object(class), CONSTRUCTOR, Space::CALL).is_some() {
            self.check_unlisted_constructor(demand, class, args)
        } else {
            self.check_record(demand, class, args)
        }
    }

    /// Checks a call of a class whose header declares a constructor, which therefore is no symbol of the index.
    fn check_unlisted_constructor(&mut self, demand: &Demand, class: GlobalSymbol, args: Arguments) -> Option<()> {
        let program = self.program;
        let constructors = self.evaluator.constructors_of_class(class)?;
        if args.exprs.is_empty() && self.is_marked(class, Mark::Lenient) {
            return None;
        }
        let mut fault = None;
        for constructor in constructors.iter().map(|constructor| constructor.symbol) {
            let matching = self.evaluator.match_arguments(constructor, args);
            let has_too_many = matching.slots.contains(&None);
            if !has_too_many && !matching.lacks_required {
                return None;
            }
            let is_default = constructor == class && program.rules(class.file).default_constructor_is_exact;
            if is_default || !program.declaration(constructor).has_row() {
                fault = Some(if has_too_many { UseRule::WrongArguments } else { UseRule::MissingField });
            }
        }
        let name = self.shown_name(class);
        let reason = format!("no constructor of {name} takes {}", count(args.exprs.len(), "argument"));
        self.complain_of_class(demand, fault?, reason, class)
    }

    /// Checks a call of a class that gets a constructor made from its fields.
    fn check_record(&mut self, demand: &Demand, class: GlobalSymbol, args: Arguments) -> Option<()> {
        let is_model = self.own_lineage(class).iter().any(|&ancestor| self.is_marked(ancestor, Mark::Model));
        let fields = self.parameter_fields(class, is_model)?;
        let facts = self.program.facts(self.file);
        let mut by_position = fields.iter().filter(|&&field| !self.is_marked(field, Mark::KeywordOnly));
        let known: FxHashSet<NameHash> = fields.iter().map(|&field| self.program.name(field)).collect();
        let mut given = FxHashSet::default();
        let mut has_too_many = false;
        for &arg in args.exprs {
            match *facts.expr(arg) {
                Expr::Keyword(label, _) if !known.contains(&facts.names.hash(label)) => return None,
                Expr::Keyword(label, _) => _ = given.insert(facts.names.hash(label)),
                _ if is_model => return None,
                _ => match by_position.next() {
                    Some(&field) => _ = given.insert(self.program.name(field)),
                    None => has_too_many = true,
                },
            }
        }
        if has_too_many {
            let reason = format!("this {} has more values than fields", self.shown_name(class));
            return self.complain_of_class(demand, UseRule::WrongArguments, reason, class);
        }
        let required = if is_model { Mark::NoDefault } else { Mark::Required };
        let is_lacking =
            |&field: &GlobalSymbol| self.is_always(field, required) && !given.contains(&self.program.name(field));
        let lacking: Vec<GlobalSymbol> = fields.iter().copied().filter(is_lacking).collect();
        self.complain_of_fields(demand, class, &lacking)?;
        // A new field in the middle takes the value of the one after it, which is then the one that lacks a value.
        let others = fields.iter().map(|&field| self.program.id(field));
        self.complaints.last_mut()?.rests_on.extend(others);
        Some(())
    }

    /// The fields that the constructor of a record takes, in order, if that is known for sure.
    fn parameter_fields(&mut self, class: GlobalSymbol, is_model: bool) -> Option<Vec<GlobalSymbol>> {
        let lineage = self.own_lineage(class);
        let mut has_record = is_model;
        for &ancestor in &lineage {
            let details = self.details(ancestor)?;
            has_record |= details.has(Mark::Record);
            let bases = self.evaluator.declared_bases(ancestor);
            let outside_count = bases.iter().filter(|base| self.own_class(base).is_none()).count();
            // The base that makes a class a record is the only one from outside that is known to add no fields.
            let has_unknown_fields =
                details.has(Mark::Mixes) && outside_count > usize::from(details.has(Mark::Extends));
            if has_unknown_fields || details.has(Mark::Lenient) {
                return None;
            }
        }
        if !has_record {
            return None;
        }
        let mut fields = self.fields_of(class)?;
        let is_in_record = |field: GlobalSymbol| is_model || self.is_marked(self.program.parent(field), Mark::Record);
        // An attribute of a plain class takes no argument, but can be the default of a field, or hide one.
        let is_plain_attribute = |&field: &GlobalSymbol| !is_in_record(field) && self.is_marked(field, Mark::Parameter);
        if fields.iter().any(is_plain_attribute) {
            return None;
        }
        fields.retain(|&field| self.is_marked(field, Mark::Parameter));
        Some(fields)
    }
}
