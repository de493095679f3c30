//! Finds what a bare name means in a language of headers, where a definition can stand far from its declaration.
//!
//! The code of `void shop::Cart::add() { … }` sees the members of `Cart`, and then all that is around `Cart` in the
//! header that declares it, before it sees what is around itself.
//!
//! Invariant: a name that is not found counts as foreign only if the repository cannot have made it. A macro can
//! declare any variable, and a type that exists may lie in a header that was not found.

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::family::PackageMember;
use super::modules::{SeenFrom, WILDCARD};
use super::names::SpelledName;
use super::outside::Outsider;
use super::program::{FileId, GlobalSymbol};
use super::rules::Target;
use super::value::Value;
use crate::base::kinds::{Evidence, Kind};
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space};

impl Evaluator<'_> {
    /// What a name that no local defines means inside the symbol `from`.
    pub fn name_among_includes(&mut self, from: GlobalSymbol, name: SpelledName, space: Space) -> Value {
        let program = self.program;
        let mut is_this_const = program.form(from) == Form::ReadOnly;
        for scope in program.scopes_outwards(from) {
            if let Some(value) = self.name_in_scope(scope, name, space, is_this_const) {
                return value;
            }
            if program.form(scope) == Form::Extension
                && let Some(value) = self.name_around_extended(scope, name, space)
            {
                return value;
            }
            is_this_const &= scope == from;
        }
        if let Some(value) = self.beyond_file(from, name, space) {
            return value;
        }
        if space.overlaps(Space::TYPE) && !program.is_library(from.file) {
            for file in self.files_sharing_imports(from.file) {
                if let Some(namespace) = self.namespace_through_wildcards(file.top_level(), name) {
                    return namespace;
                }
            }
        }
        if space.overlaps(Space::VALUE) && !space.overlaps(Space::TYPE) {
            return Value::Unknown;
        }
        self.library_member(name.hash, space).or_else(|| self.type_of_includer(name, space)).unwrap_or_else(|| {
            let holds_ours = !program.is_library(from.file) && program.symbol_names.contains(&name.hash);
            Value::Outside(Outsider { holds_ours, ..Outsider::named(name.hash) })
        })
    }

    /// A header may leave it to its users to include what it needs. It then means the only such type of any header.
    fn type_of_includer(&mut self, name: SpelledName, space: Space) -> Option<Value> {
        let program = self.program;
        let is_header = |file: FileId| program.path(file).ends_with(".h");
        if space != Space::TYPE || !is_header(self.home) {
            return None;
        }
        let global = PackageMember { package: NameHash::of(""), name: name.hash };
        let [only] = &self.family.package_members.get(&global)?[..] else { return None };
        if !is_header(only.owner.file) {
            return None;
        }
        let found = self.direct_member(only.owner, name.hash, space, SeenFrom::Outside)?;
        Some(found.at_most(Evidence::Import))
    }

    fn name_in_scope(
        &mut self,
        scope: GlobalSymbol,
        name: SpelledName,
        space: Space,
        is_this_const: bool,
    ) -> Option<Value> {
        let declaration = self.program.declaration(scope);
        if declaration.kind.is_class_like() || declaration.form == Form::Extension {
            return match self.this_in(scope).with_const(is_this_const) {
                Value::Package(package) => self.name_in_packages_outwards(&package, scope.file, name, space),
                this => self.name_in_class(&this, name, space),
            };
        }
        if declaration.kind == Kind::Module
            && let Some(value) = self.member_of_scope(scope, name.hash, space)
            && value.is_known()
        {
            return Some(self.with_package_overloads(value, scope, name, space));
        }
        if let Some(value) = self.name_in_package(scope, name, space) {
            return Some(value);
        }
        // A test sees the members of its fixture.
        if declaration.kind == Kind::Test
            && let Some(value) = self.member_of_scope(scope, name.hash, space)
        {
            return Some(value);
        }
        if space.overlaps(Space::TYPE)
            && let Some(namespace) = self.namespace_through_wildcards(scope, name)
        {
            return Some(namespace);
        }
        self.through_wildcards(scope, name.hash, space, SeenFrom::Inside)
    }

    /// Besides its members, a class knows its own name and those of its bases, wherever they are declared.
    fn name_in_class(&mut self, this: &Value, name: SpelledName, space: Space) -> Option<Value> {
        if let Some(member) = self.instance_member(this, name.hash, space) {
            return Some(member);
        }
        if space == Space::TERM {
            return None;
        }
        let lineage = self.lineage(this.class()?);
        let mut classes = lineage.iter().filter_map(Value::class);
        classes.find(|&class| self.program.name(class) == name.hash).map(Value::named)
    }

    /// Looks in the classes and namespaces around the class that `extension` defines a member of.
    fn name_around_extended(&mut self, extension: GlobalSymbol, name: SpelledName, space: Space) -> Option<Value> {
        let program = self.program;
        let class = self.declared_value(extension).class()?;
        for scope in program.scopes_outwards(class).skip(1) {
            // The top level comes last, and is searched from the extension's own file.
            if scope.is_top_level() {
                break;
            }
            // A helper in the extension's own block hides those in other files of the namespace.
            let own_block = program.scopes_outwards(extension).find(|&own| {
                program.form(own) == Form::Namespace && program.package_of(own) == program.package_of(scope)
            });
            if let Some(own_block) = own_block
                && let Some(value) = self.name_in_scope(own_block, name, space, false)
            {
                return Some(value);
            }
            if let Some(value) = self.name_in_scope(scope, name, space, false) {
                return Some(value);
            }
            if program.form(scope) == Form::Extension {
                return self.step(|this| this.name_around_extended(scope, name, space))?;
            }
        }
        None
    }

    /// A bare function name that is not in scope is looked for in the namespaces of the types of its arguments.
    pub fn function_beside_arguments(&mut self, callee: ExprId, args: Arguments) -> Option<Value> {
        let program = self.program;
        let facts = program.facts(args.file);
        let &Expr::Free { name, .. } = facts.expr(callee) else { return None };
        args.exprs.iter().find_map(|&arg| {
            let value = self.value(args.file, arg);
            let package = program.package_around(self.behind_pointers(value).class()?)?;
            let found = self.package_member(package, args.file, facts.names.hash(name), Space::CALL)?;
            found.first_definition().filter(|&function| program.kind(function) == Kind::Function)?;
            Some(found)
        })
    }

    /// Inside `shop::carts`, the name `detail` is taken for `shop::carts::detail` if any file declares that. A file
    /// that does not include it means `shop::detail`, so a member that the inner one lacks is looked for there.
    pub fn member_of_outer_namesake(&mut self, package: &str, name: SpelledName, space: Space) -> Option<Value> {
        let (mut outer, last) = package.rsplit_once('.')?;
        while !outer.is_empty() {
            outer = outer.rsplit_once('.').map_or("", |(further_out, _)| further_out);
            let namesake = if outer.is_empty() { last.to_owned() } else { format!("{outer}.{last}") };
            if let Some(member) = self.package_member(&namesake, self.home, name.hash, space) {
                return Some(member);
            }
        }
        None
    }

    /// Whether code is in a class that may have members that are not known, because it or a base was not found.
    pub fn is_in_open_class(&mut self, from: GlobalSymbol) -> bool {
        let program = self.program;
        program.scopes_outwards(from).any(|scope| {
            if program.kind(scope) != Kind::Class {
                return false;
            }
            let Some(class) = self.this_in(scope).class() else { return true };
            self.lineage(class).iter().any(|base| base.class().is_none() && self.may_hold_ours(base))
        })
    }

    /// After `using namespace shop`, the namespace `shop::carts` is known as `carts`.
    fn namespace_through_wildcards(&mut self, scope: GlobalSymbol, name: SpelledName) -> Option<Value> {
        let wildcards = self.program.facts(scope.file).members_named(scope.index, WILDCARD);
        wildcards.iter().find_map(|wildcard| {
            let Value::Package(package) = self.resolve(scope.file, wildcard.value, Space::TYPE) else { return None };
            self.submodule(&Target::Package(package.to_string()), name.text)
        })
    }
}
