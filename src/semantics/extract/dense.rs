//! Unpacks a grammar's parse table, to make parsing faster.
//!
//! A grammar stores a few "large" states as rows that are indexed by token. The rest, the "small" states, are lists
//! that the parser searches at every step. The copy made here has a row for every state.
//!
//! Invariant: the copy gives the same action as the original for every state and token, and so the same trees.

use std::mem::offset_of;
use std::{ptr, slice};

use tree_sitter::Language;

/// `TSLanguage` of tree-sitter's `parser.h`, in ABI versions 14 and 15 on a 64-bit machine.
///
/// In tree-sitter's terms, which the fields keep, a "symbol" is a token or rule of the grammar.
#[repr(C)]
struct RawLanguage {
    abi_version: u32,
    symbol_count: u32,
    token_counts: [u32; 3],
    state_count: u32,
    /// How many states, from the first on, have a row in `parse_table`.
    large_state_count: u32,
    other_counts: [u32; 3],
    parse_table: *const u16,
    /// The lists of all small states. A list is a count of groups, and then each group: an action, a count of
    /// symbols, and those symbols.
    small_parse_table: *const u16,
    /// For each small state, where its list starts in `small_parse_table`.
    small_parse_table_map: *const u32,
    /// The remaining fields, which are only copied.
    since_14: [usize; 21],
    since_15: [usize; 7],
}

/// A copy of a compiled-in grammar whose states are all rows. The copy is never freed.
///
/// A grammar whose layout is not known is returned as it is.
pub(super) fn unpacked(language: Language) -> Language {
    let Some(size) = raw_size(&language) else { return language };

    // SAFETY: every field is an integer or a raw pointer, for which zero is valid.
    let copy: &mut RawLanguage = Box::leak(Box::new(unsafe { std::mem::zeroed() }));
    // SAFETY: a grammar of this version is the first `size` bytes of `RawLanguage`, and the copy is a new allocation.
    unsafe { ptr::copy_nonoverlapping(language.into_raw().cast::<u8>(), ptr::from_mut(copy).cast(), size) };

    // SAFETY: the counts and pointers are still those of the original, whose tables are static.
    let table = unsafe { full_table(copy) };
    copy.parse_table = table.leak().as_ptr();
    copy.large_state_count = copy.state_count;
    // SAFETY: the copy is a whole grammar with a row for each state, and it and its tables live for ever.
    unsafe { Language::from_raw(ptr::from_ref(copy).cast()) }
}

/// How many bytes of [`RawLanguage`] the grammar has, if its layout is known.
fn raw_size(language: &Language) -> Option<usize> {
    if !cfg!(target_pointer_width = "64") {
        return None;
    }
    match language.abi_version() {
        14 => Some(offset_of!(RawLanguage, since_15)),
        15 => Some(size_of::<RawLanguage>()),
        _ => None,
    }
}

/// A parse table with a row for every state. Zero stands for no action.
///
/// # Safety
/// The counts and tables of `language` must be as tree-sitter's `ts_language_lookup` reads them.
unsafe fn full_table(language: &RawLanguage) -> Vec<u16> {
    let width = language.symbol_count as usize;
    let mut table = vec![0; language.state_count as usize * width];
    let (large_rows, small_rows) = table.split_at_mut(language.large_state_count as usize * width);

    // SAFETY: the original table has one row of this width for each large state.
    large_rows.copy_from_slice(unsafe { slice::from_raw_parts(language.parse_table, large_rows.len()) });

    for (small_state, row) in small_rows.chunks_mut(width).enumerate() {
        // SAFETY: the map has an entry for each small state, which is the offset of a whole list.
        unsafe {
            let offset = language.small_parse_table_map.add(small_state).read();
            fill_row(row, language.small_parse_table.add(offset as usize));
        }
    }
    table
}

/// # Safety
/// `list` must point at the start of a list in [`RawLanguage::small_parse_table`].
unsafe fn fill_row(row: &mut [u16], mut list: *const u16) {
    let mut read_next = || {
        // SAFETY: the loops below read exactly as many numbers as the list's own counts announce.
        unsafe {
            let number = list.read();
            list = list.add(1);
            number
        }
    };
    let group_count = read_next();
    for _ in 0..group_count {
        let action = read_next();
        let symbol_count = read_next();
        for _ in 0..symbol_count {
            row[usize::from(read_next())] = action;
        }
    }
}

#[cfg(test)]
mod tests {
    use tree_sitter::Parser;

    use super::*;

    struct Sample {
        language: Language,
        code: &'static str,
    }

    fn samples() -> [Sample; 3] {
        let go =
            "package a\n\nfunc (s *S[T]) Sum(xs ...int) (n int) {\n\tfor _, x := range xs { n += x }\n\treturn\n}\n";
        let java = "@Keep class A<T> extends B { int f(T[] xs) { return xs.length > 0 ? g(x -> x) : -1; } }\n";
        let python = "class A(B):\n    async def f(self, *xs):\n        return [f'{x!r}' for x in xs if x]\n";
        [
            Sample { language: tree_sitter_go::LANGUAGE.into(), code: go },
            Sample { language: tree_sitter_java::LANGUAGE.into(), code: java },
            Sample { language: tree_sitter_python::LANGUAGE.into(), code: python },
        ]
    }

    /// The tokens and rules that have an action in a state.
    fn lookaheads(language: &Language, state: u16) -> Vec<u16> {
        let mut symbols: Vec<u16> = language.lookahead_iterator(state).unwrap().collect();
        symbols.sort();
        symbols
    }

    fn tree_of(language: &Language, code: &str) -> String {
        let mut parser = Parser::new();
        parser.set_language(language).unwrap();
        parser.parse(code, None).unwrap().root_node().to_sexp()
    }

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn grammars_of_both_versions_are_copied() {
        let versions = samples().map(|sample| sample.language.abi_version());
        assert!(versions.contains(&14) && versions.contains(&15));
        for Sample { language, .. } in samples() {
            let copy = unpacked(language.clone());
            assert!(copy != language);
            assert_eq!(copy.name(), language.name());
            assert_eq!(copy.supertypes(), language.supertypes());
        }
    }

    #[test]
    fn every_state_accepts_the_same_tokens_and_leads_to_the_same_states() {
        for Sample { language, .. } in samples() {
            let copy = unpacked(language.clone());
            for state in 0..language.parse_state_count() as u16 {
                let symbols = lookaheads(&language, state);
                assert_eq!(lookaheads(&copy, state), symbols, "in state {state}");
                for symbol in symbols {
                    assert_eq!(copy.next_state(state, symbol), language.next_state(state, symbol), "in state {state}");
                }
            }
        }
    }

    #[test]
    fn whole_and_broken_code_give_the_same_trees() {
        for Sample { language, code } in samples() {
            let copy = unpacked(language.clone());
            assert!(!tree_of(&copy, code).contains("ERROR"));
            for cut in 0..=code.len() {
                for part in [&code[..cut], &code[cut..]] {
                    assert_eq!(tree_of(&copy, part), tree_of(&language, part), "for {part:?}");
                }
            }
        }
    }
}
