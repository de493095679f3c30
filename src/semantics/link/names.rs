//! Finds what a bare name means, such as `load` in `load()`.
//!
//! The search goes outwards through the scopes around the name. In each it tries the scope's own
//! members, then its package, then its wildcard imports. After the file come the modules that need
//! no import, the imports that other files share, and last the library.
//!
//! Invariant: a name that its file binds never falls through to the library, even if its value is
//! unknown, and a field of unknown type hides everything further out.

use super::evaluate::Evaluator;
use super::modules::SeenFrom;
use super::outside::Outsider;
use super::program::{FileId, GlobalSymbol};
use super::value::Value;
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::facts::{Expr, ExprId, Form, Name, NameHash, Names, Space, UNKNOWN};

/// A name that is being looked up. Members are found by its hash, and submodules by its text.
#[derive(Clone, Copy)]
pub(super) struct SpelledName<'p> {
    pub text: &'p str,
    pub hash: NameHash,
}

impl<'p> SpelledName<'p> {
    pub fn new(names: &'p Names, name: Name) -> Self {
        Self { text: names.text(name), hash: names.hash(name) }
    }
}

impl Evaluator<'_> {
    /// What a name that no local defines means inside the symbol `from`.
    pub fn free_name(&mut self, from: GlobalSymbol, name: SpelledName, space: Space) -> Value {
        let program = self.program;
        if self.family.rules.textual_includes {
            return self.name_among_includes(from, name, space);
        }
        let mut is_bound_in_file = false;
        for scope in program.scopes_outwards(from) {
            let is_module = program.kind(scope) == Kind::Module;
            let member = self.member_of_scope(scope, name.hash, space);
            is_bound_in_file |= member.is_some();
            match member {
                Some(value) if value.is_known() => return self.with_package_overloads(value, scope, name, space),
                // This is a field of unknown type.
                Some(_) if !is_module => return Value::Unknown,
                None if scope.is_top_level()
                    && let Some(given) = self.given_name(scope.file, name, space) =>
                {
                    return given;
                }
                _ => {}
            }
            if let Some(value) = self.name_in_package(scope, name, space) {
                return value;
            }
            if (space.within(Space::IMPORT) != Space::IMPORT || scope != from)
                && let Some(value) = self.through_wildcards(scope, name.hash, space, SeenFrom::Inside)
            {
                return value;
            }
            if is_module && !self.family.rules.modules_nest {
                break;
            }
        }
        if let Some(value) = self.beyond_file(from, name, space) {
            return value;
        }
        if is_bound_in_file {
            return Value::Unknown;
        }
        let mut found = self.library_name(name.hash, space);
        if let Value::Outside(outsider) = &mut found
            && self.family.rules.implicit_members
            && space.overlaps(Space::TERM)
        {
            outsider.holds_ours = self.inherits_holder_of_ours(from);
        }
        // Another script of the same page may have defined the name.
        if let Value::Outside(outsider) = &mut found
            && self.family.rules.shares_globals
            && program.symbol_names.contains(&name.hash)
        {
            outsider.holds_ours = self.shares_globals(from.file);
        }
        found
    }

    /// Whether a class around `from` has an outside base such as `Validator<Order>`, whose members may give an `Order`.
    fn inherits_holder_of_ours(&mut self, from: GlobalSymbol) -> bool {
        let program = self.program;
        program.scopes_outwards(from).filter(|&scope| program.kind(scope) == Kind::Class).any(|class| {
            let lineage = self.lineage(program.whole(class));
            let is_outside = |base: &&Value| base.class().is_none_or(|base| program.is_library(base.file));
            lineage[1..].iter().filter(is_outside).any(|base| self.may_hold_ours(base))
        })
    }

    /// What the bare name before the dot of `access` means: the type if the member is static, and else the field.
    pub fn field_or_type(&mut self, file: FileId, access: ExprId) -> Option<Value> {
        let facts = self.program.facts(file);
        let &Expr::Member { base, .. } = facts.expr(access) else { return None };
        let &Expr::Free { from, name, space } = facts.expr(base) else { return None };
        let is_static = self.resolve(file, access, Space::ANY).first_definition().is_some_and(|member| {
            let member = self.program.declaration(member);
            let is_static_by_kind = matches!(member.kind, Kind::Variant | Kind::Constant) || member.has_instances();
            is_static_by_kind || (member.form == Form::Static && member.receiver == UNKNOWN)
        });
        let space = if is_static { Space::TYPE } else { space };
        Some(self.free_name(file.symbol(from), SpelledName::new(&facts.names, name), space))
    }

    /// What the library declares under a name. Any other name is taken to come from outside.
    pub fn library_name(&mut self, name: NameHash, space: Space) -> Value {
        let name = self.family.kin.library_name(name);
        self.library_member(name, space).unwrap_or(Value::Outside(Outsider::named(name)))
    }

    pub fn library_member(&mut self, name: NameHash, space: Space) -> Option<Value> {
        self.direct_member(self.family.library.top_level(), name, space, SeenFrom::Inside)
    }

    /// What one scope offers under a bare name: a member of the module, or of the receiver there.
    pub fn member_of_scope(&mut self, scope: GlobalSymbol, name: NameHash, space: Space) -> Option<Value> {
        let declaration = self.program.declaration(scope);
        let is_extension = declaration.form == Form::Extension;
        if declaration.kind == Kind::Module && !is_extension {
            return self.direct_member(scope, name, space, SeenFrom::Inside);
        }
        let this = self.this_of_scope(scope)?;
        self.implicit_member(&this, name, space)
    }

    /// The value whose members a bare name can mean in `scope`: an instance of the type, or the function's receiver.
    pub fn this_of_scope(&mut self, scope: GlobalSymbol) -> Option<Value> {
        let declaration = self.program.declaration(scope);
        let is_type_body = declaration.kind.is_class_like() || declaration.form == Form::Extension;
        if is_type_body && self.family.rules.implicit_members {
            Some(self.this_in(scope))
        } else if declaration.receiver != UNKNOWN && declaration.form != Form::Static {
            Some(self.value(scope.file, declaration.receiver))
        } else {
            None
        }
    }

    /// The member of `this` that a bare name means, as `total()` means `this.total()` in Java.
    pub fn implicit_member(&mut self, this: &Value, name: NameHash, space: Space) -> Option<Value> {
        let member = match this {
            Value::Param(param) => self.member_of_bounds(&param.bound, this, name, space),
            Value::Package(package) => self.package_member(package, self.home, name, space),
            _ => self.instance_member(this, name, space),
        };
        // Such a language calls an extension method only after a dot.
        if self.family.rules.ranks_conversions || self.family.rules.calls_without_brackets {
            return member;
        }
        member.or_else(|| self.extension_function(this, name, space))
    }

    /// The member that `this` has through the bounds of its type, which can be type parameters in their turn.
    fn member_of_bounds(&mut self, bounds: &Value, this: &Value, name: NameHash, space: Space) -> Option<Value> {
        bounds.options().iter().find_map(|bound| match bound {
            Value::Param(param) => self.step(|inner| inner.member_of_bounds(&param.bound, this, name, space))?,
            _ => self.inherited_member(bound, this, name, space),
        })
    }

    /// Widens a function of `scope` to all its overloads, which can be in other files of the package.
    pub fn with_package_overloads(
        &mut self,
        found: Value,
        scope: GlobalSymbol,
        name: SpelledName,
        space: Space,
    ) -> Value {
        if self.family.rules.overloads && self.is_shared_function_of(&found, scope) {
            self.name_in_package(scope, name, space).unwrap_or(found)
        } else {
            found
        }
    }

    /// Whether `found` is a function that other files of the package see as a member of `scope`.
    fn is_shared_function_of(&self, found: &Value, scope: GlobalSymbol) -> bool {
        let Value::Named(candidates, _) = found else { return false };
        candidates.iter().all(|candidate| {
            let declaration = self.program.declaration(candidate.symbol);
            declaration.kind == Kind::Function
                && declaration.visibility != Visibility::Private
                && self.program.parent(candidate.symbol) == scope
        })
    }

    /// Looks among the modules that need no import, and then in the imports that other files share.
    pub fn beyond_file(&mut self, from: GlobalSymbol, name: SpelledName, space: Space) -> Option<Value> {
        // The library is in no package, and imports nothing.
        if self.program.is_library(from.file) {
            return None;
        }
        if let Some(whole) = self.family.modules.whole_of_part(from.file).map(FileId::top_level) {
            let own = self.direct_member(whole, name.hash, space, SeenFrom::Inside);
            return own.or_else(|| self.through_wildcards(whole, name.hash, space, SeenFrom::Inside));
        }
        if space.overlaps(Space::TYPE)
            && let Some(module) = self.root_module(from.file, name.text)
        {
            return Some(module);
        }
        if let Some(imported) = self.auto_imported(from.file, name.text, space) {
            return Some(imported);
        }
        for file in self.files_sharing_imports(from.file) {
            // C#'s `global using` can also bind an alias.
            if !self.family.rules.textual_includes
                && let Some(aliased) = self.direct_member(file.top_level(), name.hash, space, SeenFrom::Outside)
            {
                return Some(aliased);
            }
            if let Some(imported) = self.through_wildcards(file.top_level(), name.hash, space, SeenFrom::Outside) {
                return Some(imported);
            }
        }
        self.through_project_imports(from.file, name, space)
    }
}
