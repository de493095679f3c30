//! Defines what a language tells the check of types: its own types, and what converts to what.
//!
//! Invariant: a type that these rules do not name is unknown, and fits everything. A list of names is one string, with
//! spaces between them.

use std::ptr;

/// A family of types. A value of one sort is never a value of another, except among numbers and sequences.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sort {
    Integer,
    Fraction,
    Bool,
    Char,
    Text,
    /// An array, in a language where that is no list.
    Array,
    List,
    Set,
    Map,
    /// An object type that is written in place, as `{ total: number }` is.
    Record,
    /// What must be awaited. Its last type argument is its result.
    Future,
    /// What must be unwrapped, such as `Option<Cart>`. Its first type argument is inside.
    Wrapper,
    /// Any other standard class that is surely of none of these sorts, such as a date.
    Other,
}

/// What the name of one of the language's own types stands for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TypeName {
    Of(Sort),
    Void,
    Null,
    /// Its argument or null, as in `Optional[Cart]`.
    Nullable,
    Union,
    /// One of some literals, as in `Literal["open", "closed"]`.
    Literals,
    /// Its first argument, as in `Final[int]`.
    Same,
    Tuple,
    /// `Callable[[int], str]`.
    Callable,
}

/// What one of the language's own functions needs of its first argument.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Takes {
    /// Something to loop over or to measure.
    Items,
    Number,
    Text,
    /// A number or a string.
    Scalar,
    /// Any value but a future.
    Awaited,
    Anything,
}

#[derive(Debug)]
pub struct TypeRules {
    /// The language's own types. The first name of a sort is the type of its literals.
    pub names: &'static [(TypeName, &'static str)],
    /// Types, each with the language's own functions and methods that return it.
    pub results: &'static [(&'static str, &'static str)],
    /// The language's own functions, by what they take.
    pub takes: &'static [(Takes, &'static str)],
    /// The members by which a class has items. It is `None` if a class can get them in other ways.
    pub item_members: Option<&'static str>,
    /// Types, each with all the members that they have.
    pub members: &'static [(&'static str, &'static str)],
    /// Numbers and strings, each with the others that it converts to without a cast.
    pub widenings: &'static [(&'static str, &'static str)],
    /// The numbers that an operator can mix, narrowest first. If there are none, its operands need one type.
    pub mixed_numbers: &'static str,
    /// The types that cannot be null even where [`Self::checks_null`] says no.
    pub never_null: &'static str,
    /// Whether null fits only a type that says so. It is given the path and text of each project file.
    pub checks_null: fn(&[(&str, &str)]) -> bool,
    /// A class with one of these members can act as a value of another type.
    pub converting_members: &'static str,
    /// The base classes from outside that make a class no more than a class.
    pub plain_bases: &'static str,
    /// The sort of `Cart[]` and its like.
    pub array: Sort,
    /// No tool checks the types, so only a missing `await` counts.
    pub is_never_checked: bool,
    /// A type is checked only as a value arrives, so one that may hold the right value is no fault.
    pub is_checked_at_run_time: bool,
    /// `[A, B]` is a tuple, and `"open"` is a type.
    pub has_literal_types: bool,
    /// Pointers, tuples, results of nothing and the parameters of functions must agree exactly.
    pub is_exact: bool,
    /// `&Cart` is a reference that operators and members see through, and a string literal is one.
    pub has_references: bool,
    /// A function gives a number of results, each of which the caller must take. A constant has no type of its own.
    pub counts_results: bool,
    /// A value fits every type whose members it has.
    pub is_structural: bool,
    /// A type can meet an interface without saying so in its declaration.
    pub has_open_interfaces: bool,
    /// Code anywhere can add methods to any type.
    pub has_extension_methods: bool,
    /// `Box<T>` and `Box` are two types, and the first is bound as ``Box`1``.
    pub counts_type_arguments: bool,
    /// A variable that starts with a literal has the first type of the literal's sort.
    pub settles_literals: bool,
    /// `1` can be given where a fraction is wanted.
    pub integer_literals_are_fractions: bool,
    /// Any class with a base may be made from a literal.
    pub makes_classes_of_literals: bool,
    /// Classes, enums and the literal `0` can convert to nearly anything.
    pub converts_freely: bool,
    /// Numbers, strings and truth values convert to each other.
    pub coerces_scalars: bool,
    /// A class without a constructor takes its fields in their order.
    pub fields_make_constructor: bool,
    /// `Cart.total` is an error unless `total` is static.
    pub classes_lack_methods: bool,
    /// `cart.total` is an error if `total` is static.
    pub instances_lack_statics: bool,
    pub conditions_are_bool: bool,
    /// A function that writes no result has none.
    pub omitted_result_is_void: bool,
    /// A function that writes no result has the type of what it returns, and a plain value can be awaited.
    pub infers_results: bool,
    /// An `async` function is declared with the type that awaiting it gives.
    pub declares_awaited_result: bool,
    pub overloads_operators: bool,
    /// `+` joins a string and a value of any type.
    pub joins_anything_to_text: bool,
    /// `*` repeats a string or list, `%` formats a string, `/` gives a fraction, and `==` compares any two values.
    pub has_loose_operators: bool,
}

impl PartialEq for TypeRules {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl TypeRules {
    /// Rules with every option switched off, for a language to start from.
    pub const NONE: Self = Self {
        names: &[],
        results: &[],
        takes: &[],
        item_members: None,
        members: &[],
        widenings: &[],
        mixed_numbers: "",
        never_null: "",
        checks_null: |_| false,
        converting_members: "",
        plain_bases: "",
        array: Sort::List,
        is_never_checked: false,
        is_checked_at_run_time: false,
        has_literal_types: false,
        is_exact: false,
        has_references: false,
        counts_results: false,
        is_structural: false,
        has_open_interfaces: false,
        has_extension_methods: false,
        counts_type_arguments: false,
        settles_literals: false,
        integer_literals_are_fractions: true,
        makes_classes_of_literals: false,
        converts_freely: false,
        coerces_scalars: false,
        fields_make_constructor: false,
        classes_lack_methods: false,
        instances_lack_statics: false,
        conditions_are_bool: false,
        omitted_result_is_void: false,
        infers_results: false,
        declares_awaited_result: false,
        overloads_operators: false,
        joins_anything_to_text: false,
        has_loose_operators: false,
    };

    /// What a name stands for, with the name as these rules hold it.
    pub fn meaning(&self, name: &str) -> Option<(TypeName, &'static str)> {
        self.names.iter().find_map(|&(meaning, names)| Some((meaning, names.split(' ').find(|own| *own == name)?)))
    }

    /// The usual type of a sort. It is empty if the language has none.
    pub fn first_name(&self, sort: Sort) -> &'static str {
        let names = self.names.iter().find(|(meaning, _)| *meaning == TypeName::Of(sort));
        names.and_then(|(_, names)| names.split(' ').next()).unwrap_or_default()
    }

    pub fn widens(&self, from: &str, to: &str) -> bool {
        from == to || self.widenings.iter().any(|(narrow, wider)| is_listed(narrow, from) && is_listed(wider, to))
    }

    /// All the members of a type, if they are known.
    pub fn members_of(&self, name: &str) -> Option<&'static str> {
        self.members.iter().find(|(types, _)| is_listed(types, name)).map(|(_, members)| *members)
    }
}

impl Sort {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Fraction)
    }

    pub fn is_scalar(self) -> bool {
        self.is_number() || matches!(self, Self::Bool | Self::Char | Self::Text)
    }
}

/// Whether a name is among some that are separated by spaces.
pub fn is_listed(names: &str, name: &str) -> bool {
    !name.is_empty() && names.split(' ').any(|listed| listed == name)
}
