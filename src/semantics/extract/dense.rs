//! Unpacks a grammar's parse table. Most states are stored as lists that the parser searches at every
//! step. As rows of one table they are indexed, which is faster.

use tree_sitter::Language;

/// `TSLanguage` of tree-sitter's `parser.h`, in ABI versions 14 and 15 on a 64-bit machine.
#[repr(C)]
struct Layout {
    abi_version: u32,
    symbol_count: u32,
    token_counts: [u32; 3],
    state_count: u32,
    /// The states that have a row in `parse_table`.
    large_state_count: u32,
    other_counts: [u32; 3],
    parse_table: *const u16,
    small_parse_table: *const u16,
    small_parse_table_map: *const u32,
    since_14: [usize; 21],
    since_15: [usize; 7],
}

/// A grammar of another version is returned as it is.
pub(super) fn unpacked(language: Language) -> Language {
    let size = match language.abi_version() {
        14 if cfg!(target_pointer_width = "64") => std::mem::offset_of!(Layout, since_15),
        15 if cfg!(target_pointer_width = "64") => size_of::<Layout>(),
        _ => return language,
    };
    // SAFETY: a compiled-in grammar of these versions is `size` bytes of this layout, and its tables are as
    // `ts_language_lookup` reads them. Zero is a valid value for every field, and the copy is never freed.
    unsafe {
        let copy: &mut Layout = Box::leak(Box::new(std::mem::zeroed()));
        language.into_raw().cast::<u8>().copy_to_nonoverlapping(std::ptr::from_mut(copy).cast(), size);
        let (width, large) = (copy.symbol_count as usize, copy.large_state_count as usize);
        let table = vec![0; copy.state_count as usize * width].leak();
        let (given, missing) = table.split_at_mut(large * width);
        given.copy_from_slice(std::slice::from_raw_parts(copy.parse_table, given.len()));
        for (state, row) in missing.chunks_mut(width).enumerate() {
            let mut at = copy.small_parse_table.add(*copy.small_parse_table_map.add(state) as usize);
            let mut next = || {
                at = at.add(1);
                *at.sub(1)
            };
            for _ in 0..next() {
                let (value, symbols) = (next(), next());
                (0..symbols).for_each(|_| row[usize::from(next())] = value);
            }
        }
        (copy.parse_table, copy.large_state_count) = (table.as_ptr(), copy.state_count);
        Language::from_raw(std::ptr::from_ref(copy).cast())
    }
}
