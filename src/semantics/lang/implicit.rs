//! Knows what each language and its standard library call without any code naming it, such as `__eq__` and `String`.

use super::of_path;
use crate::base::kinds::Kind;
use crate::base::paths;
use crate::base::text::{is_in_word, last_word};
use crate::semantics::extract::lexemes;
use crate::semantics::frameworks::{Declared, is_among};

/// The methods of Go's standard interfaces, and of those that its encoders, loggers and database drivers look for.
const GO: &str = "init String GoString Format Error Unwrap Is As ServeHTTP RoundTrip Read Write Close Flush Seek ReadAt \
    WriteTo ReadFrom WriteHeader Header Hijack Len Less Swap Push Pop Scan Value Set Type Open Stat Name Size Mode \
    ModTime IsDir Sys Enabled Handle WithAttrs WithGroup LogValue Timeout Temporary IsZero Deadline Done Err TableName";
const RUBY: &str = "initialize initialize_copy method_missing respond_to_missing? const_missing inherited included \
    extended prepended method_added to_s to_str to_a to_ary to_h to_hash to_i to_proc to_json as_json inspect hash \
    eql? each call coerce message marshal_dump marshal_load encode_with init_with to_yaml to_xml pretty_print \
    deconstruct deconstruct_keys";
const SCRIPT: &str = "toJSON toString valueOf then next handleEvent connectedCallback disconnectedCallback \
    attributeChangedCallback adoptedCallback observedAttributes activate deactivate handler";
const JVM: &str = "toString equals hashCode finalize clone readObject writeObject readResolve writeReplace premain \
    apply unapply invoke iterator compareTo getValue setValue provideDelegate plus minus times div contains get set";
const OTHERS: &str = "init deinit Dispose DisposeAsync Deconstruct GetEnumerator GetAwaiter Invoke InvokeAsync Configure \
    ConfigureServices description hash encode callAsFunction toJson noSuchMethod";

/// Bases that call nothing on their heirs but what the language itself does.
const INERT_BASES: &str = "object Object ABC Generic Protocol NamedTuple TypedDict Exception BaseException ValueError \
    RuntimeError TypeError KeyError StandardError Error RuntimeException Serializable Equatable Hashable Sendable";

pub fn is_called_by_runtime(symbol: &Declared) -> bool {
    let name = symbol.name;
    let is_operator = name.starts_with("operator") || !name.starts_with(is_in_word);
    let is_magic = name.starts_with("__") && (name.ends_with("__") || symbol.path.ends_with(".php"));
    if is_operator || is_magic {
        return true;
    }
    let is_method = symbol.kind == Kind::Method;
    match of_path(symbol.path).map_or("", |language| language.name) {
        "go" => {
            let is_encoding = is_method && (name.starts_with("Marshal") || name.starts_with("Unmarshal"));
            (is_among(GO, name) && (is_method || name == "init")) || is_encoding
        }
        "ruby" => is_among(RUBY, name) || may_reopen_outside_class(symbol),
        // A file of declarations describes code that lies elsewhere.
        "javascript" | "typescript" | "tsx" => is_among(SCRIPT, name) || describes_outside_code(symbol),
        "java" | "kotlin" | "scala" => {
            is_among(JVM, name) || (is_method && (is_bean_accessor(name) || is_of_annotation(symbol)))
        }
        "python" => false,
        _ => is_among(OTHERS, name),
    }
}

fn describes_outside_code(symbol: &Declared) -> bool {
    symbol.path.ends_with(".d.ts") || super::extends_outside_type(symbol)
}

/// A project keeps each of its own classes in a file of that name, so one of another name may be a dependency's.
fn may_reopen_outside_class(symbol: &Declared) -> bool {
    let stem = paths::without_extension(paths::file_name(symbol.path)).replace('_', "");
    let is_in_class = !symbol.owner.is_empty() || symbol.kind.is_class_like();
    is_in_class && !symbol.owner.split('.').chain([symbol.name]).any(|name| name.eq_ignore_ascii_case(&stem))
}

/// An annotation's methods are its parameters, which whoever reads the annotation asks for.
fn is_of_annotation(method: &Declared) -> bool {
    method.file.contains(&format!("@interface {}", last_word(method.owner)))
}

/// Serializers and expression languages reach `getTotal` as `total`.
fn is_bean_accessor(name: &str) -> bool {
    let mut properties = ["get", "set", "is"].into_iter().filter_map(|prefix| name.strip_prefix(prefix));
    properties.any(|property| property.starts_with(char::is_uppercase))
}

/// Whether a method that looks private can still override another, as Python's `_run` can.
pub fn overrides_privately(path: &str) -> bool {
    of_path(path).is_some_and(|language| language.rules.mixes_bases || language.rules.calls_read_fields)
}

pub fn is_inert_base(name: &str) -> bool {
    is_among(INERT_BASES, name)
}

/// The last name of each base in the signature of a class: `Model` and `Priced` for `class Cart(db.Model, Priced)`.
pub fn written_bases(signature: &str) -> Vec<&str> {
    let has_bases_in_brackets = signature.starts_with("class ") && !signature.contains([':', '<']);
    let mut names: Vec<&str> = Vec::new();
    let mut depth = 0_usize;
    let mut is_in_bases = false;
    let mut previous = "";
    for lexeme in lexemes::split(signature) {
        match lexeme {
            "(" if has_bases_in_brackets && !is_in_bases => is_in_bases = true,
            // Ruby writes `class Cart < Base`, where others open their type parameters without a space.
            "<" if signature.contains(" < ") => is_in_bases = true,
            "(" | "[" | "<" => depth += 1,
            ")" | "]" | ">" => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            "where" | "permits" => break,
            "extends" | "implements" | "with" | ":" => is_in_bases = true,
            _ if is_in_bases && lexeme.starts_with(is_in_word) => {
                if matches!(previous, "." | "::") {
                    names.pop();
                }
                names.push(lexeme);
            }
            _ => {}
        }
        previous = lexeme;
    }
    names
}

#[cfg(test)]
mod tests {
    use super::written_bases;

    #[test]
    fn bases_are_read_in_each_spelling() {
        assert_eq!(written_bases("class Cart(db.Model, Priced[T])"), ["Model", "Priced"]);
        assert_eq!(written_bases("class Cart < ActiveRecord::Base"), ["Base"]);
        assert_eq!(
            written_bases("public class Cart<T extends Item> extends Bag<T> implements Priced"),
            ["Bag", "Priced"]
        );
        assert_eq!(written_bases("class Cart(val size: Int) : Bag(size), Priced"), ["Bag", "Priced"]);
        assert!(written_bases("class Cart").is_empty());
    }
}
