//! Rewrites the types of an item so that two spellings of one type are equal: paths are resolved, aliases and `Self`
//! are replaced, and left-out arguments get their defaults.
//!
//! Invariant: one type is rewritten in a bounded number of steps, and what is left after those is unknown.

use std::cell::Cell;

use super::types::MAX_DEPTH;
use super::{Form, Generic, Head, Item, ItemId, Library, Space, Target, Type};

/// How many parts one type may have, with all that its aliases stand for.
const MAX_STEPS: usize = 500;

/// What the names mean inside an item.
#[derive(Clone)]
struct Context<'a> {
    module: ItemId,
    generics: Vec<&'a str>,
    this: Type,
    /// The `impl` block around it, which gives `Self::Item` its value.
    block: Option<&'a Item>,
}

struct Rewriter<'a> {
    library: &'a Library,
    steps: Cell<usize>,
    /// Whether the types in the library's items have been rewritten already.
    is_resolved: bool,
}

impl Library {
    pub(super) fn with_resolved_types(&self, item: &Item) -> Item {
        let mut context =
            Context { module: item.module, generics: names(item), this: Type::param("Self"), block: None };
        if item.form == Form::Impl {
            context.this = self.rewriter(false).resolve(item.holds.as_ref().unwrap_or(&Type::UNKNOWN), &context, 0);
            context.block = Some(item);
        } else if item.is_data_type() {
            let args = item.generics.iter().map(|generic| Type::param(&generic.name)).collect();
            context.this = self.rewriter(false).resolve(&Type { args, ..Type::named(&item.name) }, &context, 0);
        }
        let mut resolved = item.clone();
        if item.form != Form::Import {
            self.resolve_in_place(&mut resolved, item, &context);
        }
        resolved
    }

    fn resolve_in_place<'a>(&self, resolved: &mut Item, written: &'a Item, context: &Context<'a>) {
        for part in resolved.types_mut() {
            *part = self.rewriter(false).resolve(part, context, 0);
        }
        for (member, written) in resolved.members.iter_mut().zip(&written.members) {
            let mut inner = context.clone();
            inner.generics.extend(names(written));
            self.resolve_in_place(member, written, &inner);
        }
    }

    /// The type that a path to `target` means, with arguments that are resolved already.
    pub fn apply(&self, target: &Target, args: Vec<Type>) -> Type {
        self.rewriter(true).apply(target, args, 0)
    }

    fn rewriter(&self, is_resolved: bool) -> Rewriter<'_> {
        Rewriter { library: self, steps: Cell::new(0), is_resolved }
    }
}

fn names(item: &Item) -> Vec<&str> {
    item.generics.iter().map(|generic| generic.name.as_str()).collect()
}

impl Rewriter<'_> {
    /// Counts steps, and says whether there were that many left.
    fn spend(&self, steps: usize) -> bool {
        self.steps.update(|spent| spent + steps);
        self.steps.get() <= MAX_STEPS
    }

    fn resolve(&self, written: &Type, context: &Context, depth: usize) -> Type {
        if depth > MAX_DEPTH || !self.spend(1) {
            return Type::UNKNOWN;
        }
        let mut args: Vec<Type> = written.args.iter().map(|arg| self.resolve(arg, context, depth + 1)).collect();
        match (&written.head, args.as_mut_slice()) {
            (Head::Path(path), _) => return self.path(path, args, context, depth),
            (Head::Projection(name), [owner]) => return self.projection(owner.clone(), name, context, depth),
            // The value of a constant is not worked out.
            (Head::Array, [_, length]) if !matches!(length.head, Head::Number(_) | Head::Param(_)) => {
                *length = Type::UNKNOWN;
            }
            // Whether this bound is the default depends on where the type stands.
            (Head::Dyn, _) => args.retain(|bound| bound.head != Head::Static),
            _ => {}
        }
        Type { head: written.head.clone(), args }
    }

    fn path(&self, path: &[String], args: Vec<Type>, context: &Context, depth: usize) -> Type {
        let Some((first, rest)) = path.split_first() else { return Type::UNKNOWN };
        if first == "Self" || context.generics.contains(&first.as_str()) {
            let start = if first == "Self" { context.this.clone() } else { Type::param(first) };
            return rest.iter().fold(start, |owner, name| self.projection(owner, name, context, depth));
        }
        match self.library.resolve(context.module, path, Space::Types) {
            Some(target) => self.apply(&target, args, depth),
            // A macro declares it, or a glob brings it from another crate.
            None => Type { head: Head::Path(path[path.len() - 1..].to_vec()), args },
        }
    }

    fn projection(&self, owner: Type, name: &str, context: &Context, depth: usize) -> Type {
        if owner == context.this
            && let Some(block) = context.block
            && let Some(member) = block.members.iter().find(|member| member.form == Form::Alias && member.name == name)
            && let Some(value) = &member.holds
            && member.generics.is_empty()
        {
            return self.resolve(value, context, depth + 1);
        }
        match owner.head {
            Head::Param(_) | Head::Projection(_) => Type::around(Head::Projection(name.to_owned()), owner),
            _ => Type::UNKNOWN,
        }
    }

    fn apply(&self, target: &Target, mut args: Vec<Type>, depth: usize) -> Type {
        let id = match target {
            Target::Item(id) => *id,
            Target::Outside(path) => return outside(path, args),
        };
        let item = &self.library.items[id];
        let given = args.iter().take_while(|arg| !matches!(arg.head, Head::Binding(_))).count();
        for (position, Generic { default, .. }) in item.generics.iter().enumerate().skip(given) {
            let filled = self.inside(item, default.as_ref(), &args[..position], depth);
            args.insert(position, filled);
        }
        if item.form != Form::Alias {
            return Type { head: Head::Local(id, item.name.clone()), args };
        }
        if self.library.twins(id).len() > 1 {
            return Type::UNKNOWN;
        }
        self.inside(item, item.holds.as_ref(), &args, depth)
    }

    /// What a type in the declaration of `item` means, given the first arguments of the item.
    fn inside(&self, item: &Item, written: Option<&Type>, args: &[Type], depth: usize) -> Type {
        let Some(written) = written else { return Type::UNKNOWN };
        let context = Context { module: item.module, generics: names(item), this: Type::UNKNOWN, block: None };
        let resolved = if self.is_resolved { written.clone() } else { self.resolve(written, &context, depth + 1) };
        resolved.substituted(&|name| {
            let value = context.generics.iter().position(|generic| *generic == name).and_then(|at| args.get(at));
            match value {
                Some(value) if self.spend(value.size()) => Some(value.clone()),
                _ => Some(Type::UNKNOWN),
            }
        })
    }
}

/// A type of another crate, with the aliases of the standard library replaced.
fn outside(path: &[String], mut args: Vec<Type>) -> Type {
    match path.join("::").as_str() {
        "std::io::Result" => args.push(Type::named("std::io::Error")),
        "std::fmt::Result" => args = vec![Type::UNIT, Type::named("std::fmt::Error")],
        // What these stand for depends on the platform.
        name if name.starts_with("libc::") || name.contains("::c_") || name.contains("::Raw") => return Type::UNKNOWN,
        _ => return Type { head: Head::Path(path.to_vec()), args },
    }
    Type { args, ..Type::named("std::result::Result") }
}
