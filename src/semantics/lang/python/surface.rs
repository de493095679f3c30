//! Says where the public surface of Python code ends, and what stands in for a member that is gone.

use super::compatibility::takes_calls_of;
use crate::base::error::Result;
use crate::base::kinds::{Ecosystem, Kind};
use crate::semantics::lang::SurfaceRules;
use crate::semantics::lang::compat::{Codebase, Declared};

/// A module makes these for its own use, though they seldom get an underscore.
const MADE_FOR_OWN_USE: [&str; 4] = ["getLogger(", "get_logger(", "TypeVar(", "ParamSpec("];

pub const SURFACE: SurfaceRules = SurfaceRules {
    is_hidden: is_for_own_use,
    has_function_values: true,
    members_hide_inherited: true,
    is_false_export: is_only_for_type_checkers,
    classes_are_callable: true,
    universal_methods: "__repr__ __str__ __eq__ __ne__ __hash__ __format__ __dir__ __new__ __del__ __setattr__ \
        __delattr__ __getattribute__ __getstate__ __setstate__ __reduce__ __reduce_ex__ __init_subclass__ \
        __post_init__ __slots__",
    supplies,
    module_fallback: Some("__getattr__"),
    ..SurfaceRules::of(Ecosystem::Pypi)
};

fn is_for_own_use(symbol: &Declared) -> bool {
    let is_variable = matches!(symbol.kind, Kind::Variable | Kind::Constant);
    is_variable && (symbol.name == "__all__" || MADE_FOR_OWN_USE.iter().any(|call| symbol.signature.contains(call)))
}

fn supplies(member: &Declared, class: &Declared, head: &dyn Codebase) -> Result<bool> {
    if member.kind == Kind::Constructor {
        return takes_calls_of(member, class, head);
    }
    Ok(!head.members_named(class, "__getattr__")?.is_empty())
}

/// Whether the name is imported under `if TYPE_CHECKING:`, in a module that cannot load it later either.
fn is_only_for_type_checkers(source: &str, name: &str) -> bool {
    let Some((_, after)) = source.split_once("TYPE_CHECKING:") else { return false };
    let mut block = after.lines().skip(1).take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
    let is_imported = block.any(|line| line.split([' ', '\t', ',', '(', ')']).any(|word| word == name));
    is_imported && !["__getattr__", "__all__", "lazy"].iter().any(|mark| source.contains(mark))
}
