//! Decides whether a use that got no edge may still mean a symbol of the repository, and why that is not known.
//!
//! Invariant: a use is dropped only if it is known to mean something else, or if no symbol has its name. "No callers"
//! can then be trusted wherever this module has raised no doubt.

use super::evaluate::Evaluator;
use super::modules::WILDCARD;
use super::outside::Outsider;
use super::program::{FileId, GlobalSymbol};
use super::value::Value;
use crate::base::kinds::{Doubt, EdgeKind, Kind, Provenance};
use crate::semantics::facts::{Expr, ExprId, Form, Name, NameHash, Space, TOP_LEVEL, UNKNOWN};

/// With more members of one name than this, it is assumed that a subclass has one of them.
const MAX_NAMESAKES_CHECKED: usize = 48;

/// A name whose use is in doubt.
pub(super) struct Doubted {
    pub name: String,
    pub why: Doubt,
}

impl Evaluator<'_> {
    /// The doubt about a use of `expr` in the linked file, which came out as `found` and not as a definition.
    pub fn doubt(&mut self, expr: ExprId, kind: EdgeKind, found: &Value) -> Option<Doubted> {
        let facts = self.program.facts(self.home);
        if let Expr::Free { name, .. } = *facts.expr(expr)
            && let Value::Outside(outsider) = found
            && outsider.is_unresolved()
        {
            return self.doubt_of_imported(outsider, name);
        }
        let (Expr::Free { name, .. } | Expr::Member { name, .. } | Expr::Mention(name) | Expr::Unparsed(name)) =
            *facts.expr(expr)
        else {
            return None;
        };
        let hash = facts.names.hash(name);
        if !self.program.symbol_names.contains(&hash) {
            return None;
        }
        let why = match *facts.expr(expr) {
            Expr::Unparsed(_) => Doubt::Unparsed,
            _ if self.family.rules.is_basic => Doubt::BasicTier,
            Expr::Member { base, .. } if let Expr::Keyed(dictionary) = *facts.expr(base) => {
                let dictionary = self.value(self.home, dictionary);
                self.doubt_of_key(&dictionary, hash)?
            }
            Expr::Member { base, space, .. } => {
                let receiver = self.value(self.home, base);
                // Only a keyword argument can name a parameter. A key of a literal names a member, as a read does.
                let is_key = kind == EdgeKind::Construct && !matches!(facts.expr(base), Expr::Built(_));
                // The keys of a framework's options are its own, whether or not its stub lists them.
                if is_key && receiver.class().is_some_and(|class| self.is_of_stub(class)) {
                    return None;
                }
                let doubt = self.doubt_of_member(&receiver, hash, if is_key { EdgeKind::Read } else { kind }, found);
                let doubt = doubt.or_else(|| self.doubt_despite_type(&receiver, hash, space, kind));
                doubt.or_else(|| self.doubt_of_extension(&receiver, hash, kind))?
            }
            Expr::Free { from, .. } => self.doubt_of_bare_name(self.home.symbol(from), hash, found)?,
            _ => Doubt::Reflection,
        };
        Some(Doubted { name: facts.names.text(name).to_owned(), why })
    }

    /// The doubts about a use of `expr` under the names that the language's kin has for it. Kotlin's `value.total` may
    /// call a `getTotal` of Java.
    pub fn doubts_in_kin(&mut self, expr: ExprId, kind: EdgeKind, found: &Value) -> Vec<Doubted> {
        let facts = self.program.facts(self.home);
        let mut doubts = Vec::new();
        let Expr::Member { base, name, .. } = *facts.expr(expr) else { return doubts };
        for name in self.names_in_kin(facts.names.text(name)) {
            let hash = NameHash::of(&name);
            if kind == EdgeKind::Construct || !self.is_member_in_kin(hash) {
                continue;
            }
            let receiver = self.value(self.home, base);
            if let Some(why) = self.doubt_of_member(&receiver, hash, kind, found) {
                doubts.push(Doubted { name, why });
            }
        }
        doubts
    }

    /// What an outside type inherits from is not known, so any extension function in sight may take it.
    fn doubt_of_extension(&mut self, receiver: &Value, name: NameHash, kind: EdgeKind) -> Option<Doubt> {
        let is_instance = !matches!(receiver, Value::Package(_) | Value::Named(..));
        let may_be_ours = self.family.rules.doubts_extensions
            && is_instance
            && kind != EdgeKind::Construct
            && (self.sees_extension_named(name) || self.may_be_lent(name));
        if may_be_ours { Some(Doubt::UnknownReceiver) } else { None }
    }

    /// A name from an unresolved import is in doubt as its module spells it, whatever this file calls it.
    fn doubt_of_imported(&self, imported: &Outsider, local_name: Name) -> Option<Doubted> {
        let name = match imported.last_name() {
            // A default export, or a module as a whole, has only the name that its importer gives it.
            "" | "default" => self.program.facts(self.home).names.text(local_name),
            name => name,
        };
        if !self.program.symbol_names.contains(&NameHash::of(name)) {
            return None;
        }
        Some(Doubted { name: name.to_owned(), why: Doubt::UnresolvedImport })
    }

    fn doubt_of_member(&mut self, receiver: &Value, name: NameHash, kind: EdgeKind, found: &Value) -> Option<Doubt> {
        let may_be_ours = match receiver {
            Value::Outside(outsider) | Value::Foreign(outsider) if outsider.is_unresolved() => {
                return Some(Doubt::UnresolvedImport);
            }
            Value::Union(options) => {
                // That `str` may have any member says nothing of the `Cart` in `str | Cart`.
                let is_of_other_option = self.family.rules.mixes_bases && matches!(found, Value::Foreign(_));
                let found = if is_of_other_option { &Value::Unknown } else { found };
                return options.iter().find_map(|option| self.doubt_of_member(option, name, kind, found));
            }
            Value::Class(instance) => return self.doubt_of_member(instance, name, kind, found),
            // A method that is defined outside any class is one of every object.
            Value::Param(_) if self.is_top_level_method(name) => return Some(Doubt::UnboundName),
            Value::Param(param) if param.is_presumed() => true,
            Value::Param(param) => return self.doubt_of_member(&param.bound, name, kind, found),
            // A module that lacks the name may make it in a way that was not read.
            Value::Named(..) if *found == Value::Unknown => return Some(Doubt::UnresolvedImport),
            Value::Unknown | Value::Null => true,
            // It is not known what an outside type inherits, and so which extension functions it has.
            Value::Outside(_) | Value::Foreign(_) if self.family.extension_functions.contains_key(&name) => true,
            Value::Foreign(outsider) => outsider.holds_ours || self.is_added_to(outsider.name, name),
            Value::Outside(outsider) if outsider.origin.is_none() && self.family.rules.shares_globals => {
                outsider.holds_ours
            }
            Value::Outside(outsider) => self.may_stand_in_for_ours(outsider),
            // A member that is found but has no symbol, such as a local's, is no other symbol either.
            _ if found.is_known() => false,
            Value::Super(owner) => {
                let class = self.this_in(*owner).class()?;
                return self.doubt_of_missing_member(class, name, false);
            }
            // A keyword that names no field is a parameter of the constructor.
            Value::Object(object) if kind != EdgeKind::Construct => {
                return self.doubt_of_missing_member(object.class, name, true);
            }
            _ => false,
        };
        if may_be_ours && self.is_name_of_member(name) { Some(Doubt::UnknownReceiver) } else { None }
    }

    /// The doubt about a member that the type of `receiver` seems to lack. A trait of the repository can give its
    /// methods to any type, and a missing field shows that the type was misjudged.
    fn doubt_despite_type(&self, receiver: &Value, name: NameHash, space: Space, kind: EdgeKind) -> Option<Doubt> {
        let program = self.program;
        let rules = self.family.rules;
        let mut namesakes = self.family.members_named(name).take(MAX_NAMESAKES_CHECKED);
        let may_be_ours = if space == Space::VALUE {
            // A literal or a pattern spells its type, so that cannot be misjudged.
            let is_spelled = matches!(kind, EdgeKind::Construct | EdgeKind::Destructure);
            let is_named_outsider = matches!(receiver, Value::Foreign(outsider) if *outsider != Outsider::NAMELESS);
            rules.infers_from_later_code
                && !is_spelled
                && !is_named_outsider
                && namesakes.any(|member| program.kind(member) == Kind::Field)
        } else {
            let is_instance = match receiver {
                Value::Foreign(_) | Value::Tuple(_) | Value::Object(_) => true,
                // A function is a value too, and so is an outside constant such as `StatusCode::OK`.
                Value::Named(found, _) => program.kind(found[0].symbol) == Kind::Function,
                Value::Outside(outsider) => {
                    let last_name = outsider.last_name();
                    last_name.len() > 1 && !last_name.contains(char::is_lowercase)
                }
                _ => false,
            };
            rules.traits
                && is_instance
                && namesakes.any(|member| program.kind(program.parent(member)) == Kind::Interface)
        };
        if may_be_ours { Some(Doubt::UnknownReceiver) } else { None }
    }

    /// Whether something that a dependency exports may be a proxy for a value of the repository, as `current_user` is.
    fn may_stand_in_for_ours(&self, outsider: &Outsider) -> bool {
        let name = outsider.last_name();
        let is_object = name.starts_with(char::is_lowercase) && name != "default";
        self.family.rules.is_dynamic && is_object && outsider.provenance() == Some(Provenance::Dependency)
    }

    /// The doubt about a member that neither `class` nor any known ancestor declares. A value of the class may be of
    /// a subclass, but `super` never is.
    fn doubt_of_missing_member(&mut self, class: GlobalSymbol, name: NameHash, may_be_subclass: bool) -> Option<Doubt> {
        let program = self.program;
        // A project's own subclass, such as a Django manager, can stand behind a type of a dynamic framework.
        if self.is_of_stub(class) && self.family.rules.is_dynamic && self.is_name_of_member(name) {
            return Some(Doubt::UnknownReceiver);
        }
        if program.is_library(class.file) || !self.is_name_of_member(name) {
            return None;
        }
        // A type without a name has members that are no symbols, and whose values may be unknown.
        if program.form(class) == Form::Anonymous
            && !program.facts(class.file).members_named(class.index, name).is_empty()
        {
            return None;
        }
        // The class passes the call on to a value of unknown type.
        if self.family.rules.calls_read_fields
            && self.instance_member(&Value::plain_object(class), name, Space::CALL) == Some(Value::Unknown)
        {
            return Some(Doubt::UnknownReceiver);
        }
        let lineage = self.lineage(class);
        let mut inherits_from_outside = false;
        for ancestor in lineage.iter() {
            match ancestor {
                Value::Foreign(base) if base.is_unresolved() => return Some(Doubt::UnresolvedImport),
                Value::Foreign(_) => inherits_from_outside = true,
                Value::Object(base) => inherits_from_outside |= program.is_library(base.class.file),
                _ => return Some(Doubt::UnknownReceiver),
            }
        }
        // A framework can make a method readable as a property, as Eloquent does with a relation.
        if self.family.rules.is_dynamic && self.instance_member(&lineage[0], name, Space::CALL).is_some() {
            return Some(Doubt::UnknownReceiver);
        }
        // The member is most likely the outside ancestor's, unless the value is really of a subclass that has it.
        let is_outsiders = inherits_from_outside && !(may_be_subclass && self.may_subclass_have(class, name));
        if is_outsiders && !self.may_be_mixed_in(name) { None } else { Some(Doubt::UnknownReceiver) }
    }

    fn may_subclass_have(&mut self, class: GlobalSymbol, name: NameHash) -> bool {
        let family = self.family;
        if !family.base_names.contains(&self.program.name(class)) {
            return false;
        }
        if family.members_named(name).nth(MAX_NAMESAKES_CHECKED).is_some() {
            return true;
        }
        family.members_named(name).any(|member| {
            let owner = self.program.parent(member);
            let instance = self.this_in(owner);
            self.seen_as(&instance, class).is_some() || self.may_be_mixin(owner)
        })
    }

    /// Whether `class` has subclasses but no bases, so that a subclass of any other class may well inherit from it too.
    fn may_be_mixin(&mut self, class: GlobalSymbol) -> bool {
        self.family.rules.mixes_bases
            && self.family.base_names.contains(&self.program.name(class))
            && self.lineage(class).len() == 1
    }

    fn is_top_level_method(&mut self, name: NameHash) -> bool {
        self.family.rules.calls_read_fields && self.package_member("", self.home, name, Space::CALL).is_some()
    }

    fn is_name_of_member(&self, name: NameHash) -> bool {
        self.family.members_named(name).next().is_some() || self.family.extension_functions.contains_key(&name)
    }

    fn doubt_of_bare_name(&mut self, from: GlobalSymbol, name: NameHash, found: &Value) -> Option<Doubt> {
        let program = self.program;
        let facts = program.facts(self.home);
        let rules = self.family.rules;
        match found {
            Value::Outside(outsider) if outsider.origin.is_none() => {}
            // A macro can take the name of a field, as `container_of(link, struct cart, next)` does.
            Value::Unknown if rules.textual_includes => {
                return if self.is_name_of_member(name) { Some(Doubt::UnknownReceiver) } else { None };
            }
            // The file imports the name from a module of the repository that does not seem to have it.
            Value::Unknown => {
                let mut bindings = facts.members_named(TOP_LEVEL, name).iter();
                let is_imported = bindings.any(|member| self.is_import_of_name(member.value));
                return if is_imported { Some(Doubt::UnresolvedImport) } else { None };
            }
            _ => return None,
        }

        let mut may_have_unknown_this = rules.textual_includes && self.is_in_open_class(from);
        for scope in program.scopes_outwards(from) {
            if self.has_unresolved_wildcard(scope) {
                return Some(Doubt::UnresolvedImport);
            }
            let receiver = program.declaration(scope).receiver;
            may_have_unknown_this |= receiver != UNKNOWN && self.value(self.home, receiver).class().is_none();
        }
        may_have_unknown_this |= rules.applies_values && (self.may_be_lent(name) || self.inherits_from_unknown(from));
        // In a dynamic language, a module or a block can run with any object as its `self`.
        may_have_unknown_this |= rules.implicit_members && rules.is_dynamic;
        if may_have_unknown_this && self.is_name_of_member(name) {
            return Some(Doubt::UnknownReceiver);
        }
        if self.shares_globals(self.home) { Some(Doubt::UnboundName) } else { None }
    }

    /// Whether a file is a script that can use the top-level names of any other.
    pub fn shares_globals(&self, file: FileId) -> bool {
        self.family.rules.shares_globals && self.program.facts(file).imports().next().is_none()
    }

    fn is_import_of_name(&self, value: ExprId) -> bool {
        let facts = self.program.facts(self.home);
        let Expr::Member { base, .. } = *facts.expr(value) else { return false };
        matches!(facts.expr(base), Expr::Import(_))
    }

    /// Whether a scope imports all names of a module that is not resolved.
    fn has_unresolved_wildcard(&mut self, scope: GlobalSymbol) -> bool {
        let wildcards = self.program.facts(scope.file).members_named(scope.index, WILDCARD);
        wildcards.iter().any(|wildcard| match self.resolve(scope.file, wildcard.value, Space::TYPE) {
            Value::Outside(module) => module.is_unresolved(),
            module => module == Value::Unknown,
        })
    }
}
