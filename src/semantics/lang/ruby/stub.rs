//! Reads the stub of a framework. Ruby has no syntax for types, so a stub says them with four calls:
//!
//! ```ruby
//! class Shelf < Box[T]
//!   generic T
//!   returns Shelf[T], %i[sort each], yields: [T]  # These methods give a shelf, and pass a `T` to their block.
//!   class_returns self, %i[find]                  # These methods of the class give an instance.
//!   delegates_to T                                # Any other method is one of the class `T`.
//! end
//! ```
//!
//! `nil` is an unknown value, and `U` is what the block gives.
//!
//! Invariant: the facts of a stub have no references.

use super::RUBY;
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Collector, Declaration, Members, Node, Purpose, children};
use crate::semantics::facts::{ExprId, Facts, Form, Reach, Space, UNKNOWN, special};
use crate::semantics::frameworks::ruby::syntax::{CONSTANT, option};

pub fn facts(stub: &str) -> Facts {
    let grammar = RUBY.grammar().expect("Ruby is a deep language");
    let extraction = RUBY.extract_with(grammar, read, stub, Purpose::Index).expect("a stub is small and shallow");
    debug_assert_eq!(extraction.shortfall, None, "a Ruby stub must parse");
    extraction.facts
}

fn read(out: &mut Collector, root: Node) {
    for class in root.children() {
        out.define_symbol(class.text_of("name"), CONSTANT, out.next_symbol(), Reach::Both);
        let open = out.open(Declaration::new(Kind::Class, class));
        out.enter_members(Members::Hidden);
        for superclass in children(class.field("superclass")) {
            let base = value_of_type(out, superclass);
            out.base(base);
        }
        for call in children(class.field("body")) {
            declare(out, call);
        }
        out.close(open);
    }
}

fn declare(out: &mut Collector, call: Node) {
    let arguments: Vec<Node> = children(call.field("arguments")).collect();
    match (call.text_of("method"), &arguments[..]) {
        ("generic", [name]) => out.generic(name.text(), name.text().to_owned()),
        ("delegates_to", &[target]) => {
            // The linker looks in an instance of the delegate, and here that has to be the class.
            let instance = value_of_type(out, target);
            let class = out.type_of(instance);
            let delegate = out.type_of(class);
            out.bind(special::DELEGATE, Space::ANY, delegate);
        }
        (verb, &[result, names, ..]) => {
            let form = if verb == "class_returns" { Form::Static } else { Form::Plain };
            let result = value_of_type(out, result);
            let yielded = children(option(&arguments, "yields")).map(|value| value_of_type(out, value)).collect();
            let of_block = out.type_variable("U", UNKNOWN);
            let block = out.function(yielded, of_block);
            for name in names.children() {
                out.define_symbol(name.text(), Space::CALL, out.next_symbol(), Reach::Both);
                let open = out.open(Declaration { form, ..Declaration::new(Kind::Method, name).named(name) });
                out.param("block", ParamKind::Optional, None, None, block);
                out.yields(result, None);
                out.close(open);
            }
        }
        _ => debug_assert!(false, "a Ruby stub cannot say `{}`", call.text()),
    }
}

/// An instance of a type that is written in the body of the open class.
fn value_of_type(out: &mut Collector, written: Node) -> ExprId {
    match written.kind() {
        "self" => out.receiver(out.current()),
        "constant" if written.text().len() == 1 => out.type_variable(written.text(), UNKNOWN),
        "element_reference" => {
            let generic = out.lookup(written.text_of("object"), CONSTANT);
            let arguments = written.children().skip(1).map(|argument| value_of_type(out, argument)).collect();
            let class = out.apply(generic, arguments);
            out.instance(class)
        }
        _ => UNKNOWN,
    }
}
