//! Decides what the uses of fields mean in languages where fields are made by assignment or are the keys of a
//! dictionary.
//!
//! Invariant: a key means a field only in a type whose fields are keys, and a keyword means one only if no parameter
//! of the constructor takes it.

use super::evaluate::Evaluator;
use super::program::{FileId, GlobalSymbol};
use super::value::Value;
use crate::base::kinds::Doubt;
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space, special};

const KEYED: NameHash = NameHash::of_const(special::KEYED);
/// Bases can form a cycle, and no real hierarchy assigns one field at more levels than this.
const MAX_LEVELS: usize = 8;
/// With more members of one name than this, it is assumed that one of them is a key.
const MAX_NAMESAKES_CHECKED: usize = 48;

impl Evaluator<'_> {
    /// The value itself if its keys are fields. Any other is unknown, so that what its keys give is too.
    pub fn keyed(&mut self, dictionary: Value) -> Value {
        match &dictionary {
            Value::Union(options) => Value::union(options.iter().map(|option| self.keyed(option.clone()))),
            Value::Param(param) => self.keyed(param.bound.clone()),
            Value::Object(_) if self.instance_member(&dictionary, KEYED, Space::ANY).is_some() => dictionary,
            _ => Value::Unknown,
        }
    }

    pub fn first_field(&mut self, file: FileId, options: &[ExprId]) -> Value {
        for &option in options {
            let found = self.resolve(file, option, Space::VALUE);
            if found.first_definition().is_some_and(|symbol| self.program.kind(symbol).is_variable()) {
                return found;
            }
        }
        Value::Unknown
    }

    /// The doubt about a key that names no known field of `dictionary`.
    pub fn doubt_of_key(&mut self, dictionary: &Value, name: NameHash) -> Option<Doubt> {
        let may_be_keyed = match dictionary {
            Value::Union(options) => {
                let mut present = options.iter().filter(|option| **option != Value::Null);
                return present.find_map(|option| self.doubt_of_key(option, name));
            }
            Value::Unknown | Value::Null | Value::Param(_) => true,
            Value::Outside(_) | Value::Foreign(_) => self.may_hold_ours(dictionary),
            _ => false,
        };
        if may_be_keyed && self.is_name_of_key(name) { Some(Doubt::UnknownReceiver) } else { None }
    }

    /// Whether a type whose fields are keys has one of this name.
    fn is_name_of_key(&mut self, name: NameHash) -> bool {
        let family = self.family;
        family.members_named(name).enumerate().any(|(position, member)| {
            let owner = self.this_in(self.program.parent(member));
            position >= MAX_NAMESAKES_CHECKED || self.instance_member(&owner, KEYED, Space::ANY).is_some()
        })
    }

    /// Whether the repository has opened an outside class again and given it the member `name`, as Ruby's
    /// `class String` does.
    pub fn is_added_to(&self, class: NameHash, name: NameHash) -> bool {
        let program = self.program;
        let mut owners =
            self.family.members_named(name).map(|member| program.parent(member)).take(MAX_NAMESAKES_CHECKED);
        self.family.rules.is_dynamic
            && owners.any(|owner| program.form(owner) == Form::Partial && program.name(owner) == class)
    }

    /// Whether `expr` is a keyword argument that only shares its name with `member`, as `total` in `Cart(total=0)`
    /// does if the constructor has such a parameter.
    pub fn is_only_parameter(&mut self, expr: ExprId, member: GlobalSymbol) -> bool {
        let program = self.program;
        let facts = program.facts(self.home);
        let &Expr::Member { base, name, .. } = facts.expr(expr) else { return false };
        if !self.family.rules.assigns_fields || !matches!(facts.expr(base), Expr::Built(_)) {
            return false;
        }
        if program.kind(member).is_callable() {
            return true;
        }
        let instance = self.value(self.home, base);
        let Some(constructors) = self.constructors(&instance) else { return false };
        let constructor = constructors[0].symbol;
        let labels = &program.facts(constructor.file).names;
        let mut params = program.declaration(constructor).params.iter();
        let is_named = params.any(|param| labels.hash(param.label) == facts.names.hash(name));
        // A dataclass does not use the constructor that it inherits.
        is_named && (program.form(member) == Form::Assigned || program.parent(member) == program.parent(constructor))
    }

    /// The property or method of a base that `field` is only an assignment to, as `self.size = 0` is to the setter.
    pub fn method_behind(&mut self, mut field: GlobalSymbol) -> Option<GlobalSymbol> {
        for _ in 0..MAX_LEVELS {
            if self.program.form(field) != Form::Assigned {
                return None;
            }
            field = self.overridden_members(field).first()?.first_definition()?;
            if self.program.kind(field).is_callable() {
                return Some(field);
            }
        }
        None
    }
}
