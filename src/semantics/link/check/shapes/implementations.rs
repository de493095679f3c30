//! Checks that a type has the members that its interfaces, traits and abstract bases require.
//!
//! Invariant: a member counts as missing only if nothing that the type inherits can supply it, and that includes code
//! which the repository does not show.

use rustc_hash::FxHashSet;

use super::listed;
use crate::base::kinds::{Kind, Visibility};
use crate::base::rules::UseRule;
use crate::semantics::facts::{Conformance, Demand, Expr, ExprId, Form, Mark, NameHash, Space};
use crate::semantics::link::check::Checker;
use crate::semantics::link::program::{FileId, GlobalSymbol};
use crate::semantics::link::value::{Candidate, Value};

/// No more bases and aliases than this are followed from one type.
const MAX_BASES: usize = 256;

/// A required member that a type does not have.
struct Gap {
    required: GlobalSymbol,
    /// The members of that name which do not fit.
    misfits: Vec<GlobalSymbol>,
}

impl<'p> Checker<'p> {
    pub(super) fn check_implementation(&mut self, demand: &Demand, conformance: Conformance) -> Option<()> {
        let program = self.program;
        let owner = self.file.symbol(demand.from);
        // An interface of the same name adds its members to the class.
        let namesakes = self.declared_as(program.parent(owner), program.name(owner));
        if conformance == Conformance::Prefix && namesakes.iter().any(|&other| program.kind(other) == Kind::Interface) {
            return None;
        }
        let gaps = self.gaps_of(owner, conformance);
        // Such a class may be incomplete on purpose, if there are subclasses to complete it.
        let may_stay_abstract = gaps.iter().all(|gap| self.is_marked(gap.required, Mark::BarsInstances));
        if gaps.is_empty() && conformance == Conformance::Exact {
            return self.check_associated_types(demand, owner).or_else(|| self.check_supertraits(demand, owner));
        }
        if gaps.is_empty() || (may_stay_abstract && self.evaluator.family.base_names.contains(&program.name(owner))) {
            return None;
        }
        let name = if program.name_text(owner).is_empty() { "this class" } else { program.name_text(owner) };
        self.complain_of_gaps(demand, format!("{name} does not implement"), owner, &gaps);
        // A generator may write another part.
        self.complaints.last_mut()?.is_certain = program.form(owner) != Form::Partial;
        Some(())
    }

    fn check_associated_types(&mut self, demand: &Demand, block: GlobalSymbol) -> Option<()> {
        let implemented = self.evaluator.declared_bases(block).first()?.class()?;
        let facts = self.program.facts(block.file);
        let mut required = self.details(implemented)?.associated_types.iter();
        let lacking = required.find(|name| facts.members_named(block.index, NameHash::of(name)).is_empty())?;
        let reason =
            format!("{} does not implement {}", self.shown_name(block), self.member_name(implemented, lacking));
        self.complain(demand, UseRule::MissingImplementation, reason, &[implemented]);
        Some(())
    }

    fn check_supertraits(&mut self, demand: &Demand, block: GlobalSymbol) -> Option<()> {
        let program = self.program;
        let implemented = self.evaluator.declared_bases(block).first()?.class()?;
        let this = self.evaluator.this_in(block);
        let class = self.own_class(&this)?;
        let mut present = FxHashSet::default();
        for &other in program.extensions_of(class).iter().chain(&self.evaluator.family.blanket_extensions) {
            present.extend(self.evaluator.declared_bases(other).iter().filter_map(Value::class));
        }
        let supertraits = self.evaluator.declared_bases(implemented);
        let lacking =
            supertraits.iter().filter_map(|base| self.own_class(base)).find(|base| !present.contains(base))?;
        // A macro beside the trait or the block may write the implementation.
        let has_macros = |file| program.symbols(file).any(|(_, declaration)| declaration.kind == Kind::Macro);
        let is_certain = !has_macros(lacking.file) && !has_macros(block.file);
        let reason = format!(
            "{} does not implement {}, which {} requires",
            program.name_text(class),
            program.name_text(lacking),
            program.name_text(implemented)
        );
        self.complain(demand, UseRule::MissingImplementation, reason, &[implemented]).is_certain = is_certain;
        Some(())
    }

    /// Complains if code makes an instance of a class that is abstract.
    pub(super) fn check_instantiable(&mut self, demand: &Demand, class: GlobalSymbol) -> Option<()> {
        let name = self.shown_name(class);
        if self.is_marked(class, Mark::Abstract) {
            let reason = format!("{name} is abstract, and cannot be instantiated");
            self.complain(demand, UseRule::MissingImplementation, reason, &[class]);
            return Some(());
        }
        let mut gaps = Vec::new();
        for ancestor in self.own_lineage(class) {
            for required in self.declared_in(ancestor) {
                if self.is_always(required, Mark::BarsInstances) {
                    gaps.extend(self.gap_in_class(class, &Candidate::unbound(required), Conformance::Substitute));
                }
            }
        }
        gaps.first()?;
        self.complain_of_gaps(demand, format!("{name} cannot be instantiated without"), class, &gaps);
        Some(())
    }

    fn complain_of_gaps(&mut self, demand: &Demand, opening: String, owner: GlobalSymbol, gaps: &[Gap]) {
        let program = self.program;
        let names: Vec<String> = gaps.iter().map(|gap| self.qualified(gap.required)).collect();
        let reason = format!("{opening} {}", listed(names.iter().map(String::as_str)));
        let mut rests_on: Vec<GlobalSymbol> = gaps.iter().map(|gap| gap.required).collect();
        rests_on.extend(gaps.iter().flat_map(|gap| &gap.misfits));
        let mut lacks = Vec::new();
        for heir in self.own_lineage(program.whole(owner)) {
            rests_on.push(heir);
            lacks.extend(gaps.iter().map(|gap| self.member_name(heir, program.name_text(gap.required))));
        }
        let subject = self.shown_name(owner);
        let complaint = self.complain(demand, UseRule::MissingImplementation, reason, &rests_on);
        complaint.subject = subject.to_owned();
        complaint.lacks = lacks;
    }

    /// What a class, or a block that adds bases to one, lacks of what those bases require.
    fn gaps_of(&mut self, owner: GlobalSymbol, conformance: Conformance) -> Vec<Gap> {
        let program = self.program;
        let this = self.evaluator.this_in(owner);
        let mut gaps = Vec::new();
        for base in self.sure_ancestors(owner, conformance != Conformance::Exact) {
            for required in self.declared_in(base) {
                if !self.is_always(required, Mark::Abstract) || program.declaration(required).has_instances() {
                    continue;
                }
                self.evaluator.renew_allowance();
                let name = program.name(required);
                if conformance == Conformance::Exact {
                    if self.declared_as(owner, name).is_empty() {
                        gaps.push(Gap { required, misfits: Vec::new() });
                    }
                } else if let Some(class) = self.own_class(&this) {
                    let lineage = self.evaluator.lineage(class);
                    let seen = lineage.iter().find(|ancestor| ancestor.class() == Some(base));
                    let mut namesakes = self.namesakes_in(seen.unwrap_or(&Value::Unknown), name).into_iter();
                    let required = namesakes.find(|namesake| namesake.symbol == required);
                    gaps.extend(required.and_then(|required| self.gap_in_class(class, &required, conformance)));
                }
            }
        }
        gaps
    }

    /// The types whose members `owner` surely has to have. One that is reached through `Partial<T>` is not among them.
    fn sure_ancestors(&mut self, owner: GlobalSymbol, goes_further: bool) -> Vec<GlobalSymbol> {
        let program = self.program;
        let bases_of =
            |class: GlobalSymbol| program.declaration(class).bases.iter().map(move |&base| (class.file, base));
        let mut pending: Vec<(FileId, ExprId)> = bases_of(owner).collect();
        let mut ancestors = Vec::new();
        for _ in 0..MAX_BASES {
            let Some((file, base)) = pending.pop() else { break };
            match program.facts(file).expr(base) {
                Expr::Instance(inner) | Expr::Apply(inner, _) => pending.push((file, *inner)),
                Expr::Union(parts) => pending.extend(parts.iter().map(|&part| (file, part))),
                _ => {
                    let Value::Named(twins, _) = self.evaluator.resolve(file, base, Space::TYPE) else { continue };
                    let found = program.whole(twins[0].symbol);
                    let is_ambiguous = twins.len() > 1 && program.form(found) != Form::Partial;
                    if is_ambiguous || program.is_library(found.file) || ancestors.contains(&found) {
                        continue;
                    }
                    if program.declaration(found).has_instances() {
                        ancestors.push(found);
                        if goes_further {
                            pending.extend(bases_of(found));
                        }
                    } else if program.kind(found) == Kind::Type {
                        pending.push((found.file, program.declaration(found).value));
                    }
                }
            }
        }
        ancestors
    }

    /// It is `None` if the class has, or may have, an implementation of `required`.
    fn gap_in_class(&mut self, class: GlobalSymbol, required: &Candidate, conformance: Conformance) -> Option<Gap> {
        let program = self.program;
        let name = program.name(required.symbol);
        // Another language has its own way to implement a property.
        let is_of_kin = !std::ptr::eq(program.rules(class.file), program.rules(required.symbol.file));
        if is_of_kin && !program.kind(required.symbol).is_callable() {
            return None;
        }
        let mut misfits = Vec::new();
        for ancestor in self.evaluator.lineage(class).iter() {
            let Some(holder) = self.own_class(ancestor) else { continue };
            if self.binds_without_declaring(holder, name) {
                return None;
            }
            for supplier in self.namesakes_in(ancestor, name) {
                if self.is_marked(supplier.symbol, Mark::Abstract) {
                    continue;
                }
                // Elsewhere the member itself gets the complaint, as one that overrides wrongly.
                let is_another = conformance == Conformance::Overload
                    && (self.parameter_misfit(&supplier, required, conformance).is_some()
                        || self.result_misfit(&supplier, required, conformance).is_some());
                if !is_another {
                    return None;
                }
                misfits.push(supplier.symbol);
            }
        }
        if self.may_get_unseen_code(class, program.parent(required.symbol)) {
            return None;
        }
        Some(Gap { required: required.symbol, misfits })
    }

    /// Whether a class has a member that is no declaration of that name, such as a generated accessor.
    pub(super) fn binds_without_declaring(&self, class: GlobalSymbol, name: NameHash) -> bool {
        let facts = self.program.facts(class.file);
        facts.members_named(class.index, name).iter().any(|member| match *facts.expr(member.value) {
            Expr::Symbol(index) => self.program.name(class.file.symbol(index)) != name,
            _ => true,
        })
    }

    /// Checks a value that is used as an interface which types implement without saying so.
    pub(in crate::semantics::link::check) fn check_structure(
        &mut self,
        demand: &Demand,
        value: ExprId,
        wanted: ExprId,
    ) -> Option<()> {
        let program = self.program;
        let wanted_type = self.evaluator.value(self.file, wanted);
        let interface = self.own_class(&wanted_type)?;
        let is_exact = program.rules(self.file).structural_interfaces;
        let is_structural = is_exact || self.is_marked(interface, Mark::Structural);
        if !is_structural || program.kind(interface) != Kind::Interface {
            return None;
        }
        let given = self.evaluator.value(self.file, value);
        let class = self.own_class(&given)?;
        if self.own_lineage(class).contains(&interface) || self.may_get_unseen_code(class, interface) {
            return None;
        }
        let conformance = if is_exact { Conformance::Exact } else { Conformance::Substitute };
        let mut gaps = Vec::new();
        for part in self.own_lineage(interface) {
            for required in self.declared_in(part) {
                let declaration = program.declaration(required);
                let is_hidden = declaration.form == Form::Assigned || declaration.visibility == Visibility::Private;
                if !is_hidden
                    && !self.is_marked(required, Mark::Supplied)
                    && matches!(declaration.kind, Kind::Method | Kind::Field)
                {
                    gaps.extend(self.gap_in_structure(&given, required, conformance));
                }
            }
        }
        gaps.first()?;
        self.complain_of_gaps(demand, format!("{} does not implement", self.shown_name(class)), class, &gaps);
        let behind = [wanted, value].map(|expr| self.evaluator.symbols_behind(self.file, expr));
        let ids = [interface].into_iter().chain(behind.into_iter().flatten()).map(|symbol| program.id(symbol));
        self.complaints.last_mut()?.rests_on.extend(ids);
        Some(())
    }

    fn gap_in_structure(&mut self, given: &Value, required: GlobalSymbol, conformance: Conformance) -> Option<Gap> {
        self.evaluator.renew_allowance();
        let Some(found) = self.evaluator.instance_member(given, self.program.name(required), Space::TERM) else {
            return Some(Gap { required, misfits: Vec::new() });
        };
        let Value::Named(suppliers, _) = found else { return None };
        let wanted = Candidate::unbound(required);
        for supplier in suppliers.iter() {
            self.misfit(supplier, &wanted, conformance)?;
        }
        Some(Gap { required, misfits: suppliers.iter().map(|supplier| supplier.symbol).collect() })
    }

    pub(super) fn check_lambda(&mut self, demand: &Demand, wanted: ExprId, params: usize) -> Option<()> {
        let program = self.program;
        let wanted = self.evaluator.value(self.file, wanted);
        let interface = self.own_class(&wanted).filter(|&class| program.kind(class) == Kind::Interface)?;
        let param_count = |method: GlobalSymbol| program.declaration(method).params.len();
        let mut methods: Vec<GlobalSymbol> = Vec::new();
        let mut seen = FxHashSet::default();
        for ancestor in self.own_lineage(interface) {
            for method in self.declared_in(ancestor) {
                let is_nearest = seen.insert((program.name(method), param_count(method)));
                if is_nearest && program.kind(method) == Kind::Method && self.is_marked(method, Mark::Abstract) {
                    methods.push(method);
                }
            }
        }
        let name = program.name_text(interface);
        let (rule, reason) = match methods[..] {
            [] => return None,
            [only] if param_count(only) == params => return None,
            [only] => (UseRule::WrongOverride, format!("the lambda does not take what {} does", self.qualified(only))),
            _ => (UseRule::MissingImplementation, format!("a lambda cannot implement the several methods of {name}")),
        };
        self.complain(demand, rule, reason, &methods).subject = name.to_owned();
        Some(())
    }
}
