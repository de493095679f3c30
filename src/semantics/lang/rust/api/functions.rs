//! Compares two versions of a function, as its callers see it.
//!
//! Invariant: a function may become more general. It is compatible if every old call still compiles, be that through
//! inference or a coercion.

use super::fit::Fit;
use super::model::{Bound, Form, Generic, Head, Item, Library, Type};
use crate::base::rules::ApiRule;
use crate::semantics::lang::compat::Breaks;

/// The owned types whose references coerce to references to another type.
const DEREFS: [(&str, &str); 4] = [("String", "str"), ("PathBuf", "Path"), ("OsString", "OsStr"), ("CString", "CStr")];

/// A function, with the trait or `impl` block around it.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub item: &'a Item,
    pub owner: Option<&'a Item>,
}

impl Function<'_> {
    fn generics(&self) -> impl Iterator<Item = &Generic> {
        self.owner.into_iter().flat_map(|owner| &owner.generics).chain(&self.item.generics)
    }

    /// The generic parameters that a caller can give in angle brackets.
    fn named_generics(&self) -> Vec<&Generic> {
        self.item.generics.iter().filter(|generic| !generic.is_anonymous).collect()
    }

    fn bounds(&self) -> Vec<Bound> {
        self.owner.into_iter().flat_map(|owner| &owner.bounds).chain(&self.item.bounds).cloned().collect()
    }

    fn is_in_trait(&self) -> bool {
        self.owner.is_some_and(|owner| owner.form == Form::Trait)
    }

    fn written_result(&self) -> Type {
        self.item.holds.clone().unwrap_or(Type::UNKNOWN)
    }

    /// What a call gives, which for an `async fn` is a future.
    fn result(&self) -> Type {
        let written = self.written_result();
        if !self.item.is("async") {
            return written;
        }
        let mut future = Type::named("Future");
        if written != Type::UNIT {
            future.args.push(Type::around(Head::Binding("Output".into()), written));
        }
        Type::around(Head::Impl, future)
    }
}

/// What the new function breaks for those who call the old one.
pub fn compare(library: &Library, old: Function, new: Function) -> Breaks {
    let mut breaks = Breaks::default();
    compare_modifiers(old.item, new.item, &mut breaks);
    let (old_generics, new_generics) = (old.named_generics(), new.named_generics());
    let keeps_count = old_generics.len() == new_generics.len();
    if !keeps_count && !old_generics.is_empty() {
        let reason = format!("takes {} generic arguments, not {}", new_generics.len(), old_generics.len());
        breaks.add(ApiRule::TypeParametersChanged, reason);
    } else if !keeps_count && let Some(generic) = new_generics.iter().find(|generic| !is_inferred(generic, new.item)) {
        breaks.add(ApiRule::TypeParametersChanged, format!("new generic parameter {} must be given", generic.name));
    }

    let mut fit = Fit::new(library, new.generics());
    if let (Some(before), Some(after)) = (old.owner, new.owner) {
        if old.is_in_trait() {
            fit.align(&before.generics, &after.generics);
        } else if let (Some(before), Some(after)) = (&before.holds, &after.holds)
            && !fit.same(before, after)
        {
            breaks.add(ApiRule::TypeParametersChanged, format!("now only for {after}"));
            return breaks;
        }
    }
    let inferred = compare_types(fit.clone(), old, new);
    if inferred.0.is_empty() && keeps_count {
        fit.align(&old.item.generics, &new.item.generics);
        let keeps_kinds = old_generics.iter().zip(&new_generics).all(|(old, new)| old.const_type == new.const_type);
        if !keeps_kinds || !compare_types(fit, old, new).0.is_empty() {
            breaks.add(ApiRule::TypeParametersChanged, "generic parameters have another order or kind");
        }
    }
    breaks.0.extend(inferred.0);
    breaks
}

fn is_inferred(generic: &Generic, function: &Item) -> bool {
    let params = function.params.iter().map(|(_, param)| param);
    let mut types = params.chain(&function.holds).chain(function.bounds.iter().map(|bound| &bound.required));
    types.any(|written| written.contains(&|part| matches!(&part.head, Head::Param(name) if *name == generic.name)))
}

fn compare_modifiers(old: &Item, new: &Item, breaks: &mut Breaks) {
    if old.is("const") && !new.is("const") {
        breaks.add(ApiRule::ModifierChanged, "no longer const");
    }
    if new.is("unsafe") && !old.is("unsafe") {
        breaks.add(ApiRule::ModifierChanged, "now unsafe");
    }
    // A function with a foreign convention is there to be passed as a pointer, whose type has the convention.
    if old.abi.is_some() && old.abi != new.abi {
        breaks.add(ApiRule::ModifierChanged, format!("now has the ABI {}", new.abi.as_deref().unwrap_or("Rust")));
    }
    let known = target_features(old);
    if let Some(feature) = target_features(new).into_iter().find(|feature| !known.contains(feature)) {
        breaks.add(ApiRule::ModifierChanged, format!("now needs the target feature {feature}"));
    }
}

/// The processor features that a function needs, with the older ones of x86 that those include.
pub fn target_features(function: &Item) -> Vec<&str> {
    const X86_LEVELS: [&str; 9] = ["sse", "sse2", "sse3", "ssse3", "sse4.1", "sse4.2", "avx", "avx2", "avx512f"];
    let lists = function.arguments("target_feature").into_iter().filter_map(|list| list.split('"').nth(1));
    let mut features: Vec<&str> = lists.flat_map(|list| list.split(',')).map(str::trim).collect();
    // Every 64-bit x86 processor has this one.
    features.push("sse2");
    if let Some(highest) = X86_LEVELS.iter().rposition(|level| features.contains(level)) {
        features.extend(&X86_LEVELS[..highest]);
    }
    features
}

fn compare_types(mut fit: Fit, old: Function, new: Function) -> Breaks {
    let mut breaks = Breaks::default();
    compare_parameters(&mut fit, old.item, new.item, &mut breaks);
    let keeps_async = old.item.is("async") == new.item.is("async");
    let (before, after) =
        if keeps_async { (old.written_result(), new.written_result()) } else { (old.result(), new.result()) };
    // Callers see the auto traits of an opaque result whether or not they are written, except through a trait.
    if !gives(&mut fit, &before, &after, !new.is_in_trait()) {
        if keeps_async {
            breaks.add(ApiRule::ResultTypeChanged, format!("returns {after}, not {before}"));
        } else {
            breaks.add(ApiRule::AsyncChanged, if new.item.is("async") { "now async" } else { "no longer async" });
        }
    } else if old.item.is("async") && !keeps_async && !may_be_future(&after) {
        breaks.add(ApiRule::AsyncChanged, "no longer async");
    }
    // The bounds of a trait are judged with the trait.
    let wanted = if new.is_in_trait() { new.item.bounds.clone() } else { new.bounds() };
    if breaks.0.is_empty()
        && let Some(bound) = fit.unmet(&old.bounds(), &wanted)
    {
        breaks.add(ApiRule::TypeParametersChanged, new_bound(bound));
    }
    breaks
}

pub fn new_bound(bound: &Bound) -> String {
    match &bound.subject.head {
        Head::Param(name) if name.starts_with("impl#") => format!("a parameter must now be {}", bound.required),
        _ => format!("new bound {}: {}", bound.subject, bound.required),
    }
}

fn may_be_future(result: &Type) -> bool {
    matches!(result.head, Head::Impl | Head::Unknown) || result.name() == "Pin" || result.name().contains("Fut")
}

fn compare_parameters(fit: &mut Fit, old: &Item, new: &Item, breaks: &mut Breaks) {
    if old.receiver().is_some() && new.receiver().is_none() {
        return breaks.add(ApiRule::ParameterRemoved, "no longer takes self");
    }
    if old.params.len() != new.params.len() {
        let is_added = old.params.len() < new.params.len();
        let (shorter, longer) = if is_added { (old, new) } else { (new, old) };
        let first_other = shorter.params.iter().zip(&longer.params).take_while(|(a, b)| a.0 == b.0).count();
        let (name, _) = &longer.params[first_other];
        if is_added {
            return breaks.add(ApiRule::ParameterAdded, format!("new required parameter {name}"));
        }
        return breaks.add(ApiRule::ParameterRemoved, format!("parameter {name} removed"));
    }
    for ((name, before), (new_name, after)) in old.params.iter().zip(&new.params) {
        // A method call borrows its receiver by itself.
        let is_now_borrowed = name == "self"
            && matches!(after.head, Head::Reference { is_mut: false, .. })
            && !matches!(before.head, Head::Reference { .. })
            && after.args.iter().all(|inner| fit.same(before, inner));
        if is_now_borrowed || takes(fit, before, after) {
            continue;
        }
        if name != new_name && new.params.iter().any(|(other, _)| other == name) {
            breaks.add(ApiRule::ParameterMoved, format!("parameter {name} has another position"));
        } else {
            breaks.add(ApiRule::ParameterTypeChanged, format!("parameter {name} is {after}, not {before}"));
        }
    }
}

/// Whether a value of the old type can be passed as the new one.
fn takes(fit: &mut Fit, old: &Type, new: &Type) -> bool {
    match (&old.head, &new.head, old.args.as_slice(), new.args.as_slice()) {
        (Head::Reference { is_static: false, .. }, Head::Reference { is_static: true, .. }, ..) => false,
        (Head::Reference { is_mut: had_mut, .. }, Head::Reference { is_mut, .. }, [before], [after]) => {
            (*had_mut || !is_mut) && (fit.same(before, after) || derefs_to(fit, before, after))
        }
        (Head::Pointer { is_mut: true }, Head::Pointer { .. }, [before], [after]) => fit.same(before, after),
        _ => fit.same(old, new),
    }
}

/// Whether a reference to the old type coerces to a reference to the new one.
fn derefs_to(fit: &mut Fit, old: &Type, new: &Type) -> bool {
    let name = old.standard_name();
    match (&new.head, old.args.first()) {
        (Head::Dyn, _) if old.head == Head::Dyn => new.args.iter().all(|bound| fit.ensures(&old.args, bound)),
        (Head::Dyn, _) => true,
        (Head::Slice, Some(element)) if name == "Vec" || old.head == Head::Array => {
            new.args.iter().all(|wanted| fit.same(element, wanted))
        }
        (_, Some(inner)) if matches!(name, "Box" | "Rc" | "Arc" | "Cow") => fit.same(inner, new),
        _ => DEREFS.contains(&(name, new.standard_name())) || fit.has_impl(old, "Deref"),
    }
}

/// Whether callers can do with the new result all that they could with the old one.
fn gives(fit: &mut Fit, old: &Type, new: &Type, shows_auto_traits: bool) -> bool {
    match (&old.head, &new.head) {
        (_, Head::Never) => true,
        (Head::Reference { is_static: true, .. }, Head::Reference { is_static: false, .. }) => false,
        (Head::Impl, Head::Impl) => old.args.iter().all(|bound| {
            let is_auto = matches!(bound.standard_name(), "Send" | "Sync" | "Unpin" | "Sized");
            bound.head == Head::Static || (is_auto && shows_auto_traits) || fit.promises(&new.args, bound)
        }),
        (Head::Impl, _) => !old.args.iter().any(|bound| bound.name() == "Future") || !is_plain_value(new),
        _ if old.head == new.head && old.contains(&|part| part.head == Head::Impl) => {
            old.args.iter().zip(&new.args).all(|(old, new)| gives(fit, old, new, shows_auto_traits))
        }
        _ => fit.same(old, new),
    }
}

/// Whether a type is surely no future.
fn is_plain_value(result: &Type) -> bool {
    let name = result.standard_name();
    matches!(result.head, Head::Tuple | Head::Reference { .. })
        || name.starts_with(char::is_lowercase)
        || matches!(name, "Option" | "Result" | "String" | "Vec")
}
