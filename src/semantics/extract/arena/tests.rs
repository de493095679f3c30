//! Calls the arena's four C functions directly, the way that tree-sitter would. `tests/sanitize` runs these tests
//! under AddressSanitizer too.
//!
//! Invariant: no test installs the allocator, because other tests of the same process are parsing without it.

use std::process::Command;
use std::sync::Barrier;
use std::{env, panic, slice, thread};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const SMALL_REGION: usize = 4096;
const TOO_LARGE_FOR_SMALL_REGION: usize = 2 * SMALL_REGION;

/// A live block, beside a plain copy of what it must hold. Dropping it frees it.
struct Block {
    pointer: *mut u8,
    expected: Vec<u8>,
}

impl Block {
    /// Allocates a block and fills it with a pattern that starts at `seed`.
    fn new(size: usize, seed: u8) -> Self {
        let mut block = Self { pointer: checked(malloc(size)), expected: Vec::new() };
        block.fill_up_to(size, seed);
        block
    }

    fn zeroed(count: usize, item_size: usize) -> Self {
        Self { pointer: checked(calloc(count, item_size)), expected: vec![0; count * item_size] }
    }

    /// Reallocates the block, and fills only the part that is new.
    fn resize(&mut self, size: usize, seed: u8) {
        // SAFETY: the block is live, and its old pointer is replaced.
        self.pointer = checked(unsafe { realloc(self.pointer.cast(), size) });
        self.expected.truncate(size);
        self.fill_up_to(size, seed);
    }

    fn fill_up_to(&mut self, size: usize, seed: u8) {
        for offset in self.expected.len()..size {
            let byte = seed.wrapping_add(offset as u8);
            self.expected.push(byte);
            // SAFETY: both callers have just made the block `size` bytes long.
            unsafe { self.pointer.add(offset).write(byte) };
        }
    }

    fn is_intact(&self) -> bool {
        // SAFETY: the block is live, and as many bytes of it as `expected` has were written.
        let contents = unsafe { slice::from_raw_parts(self.pointer, self.expected.len()) };
        contents == self.expected
    }

    fn is_in_region(&self) -> bool {
        ARENA.with(|arena| (arena.start.get()..arena.end.get()).contains(&self.pointer))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block is live, and no test lets a block of the region outlive its scope.
        unsafe { free(self.pointer.cast()) };
    }
}

/// Checks the module's invariant on a pointer that C would be given.
fn checked(pointer: *mut c_void) -> *mut u8 {
    assert!(!pointer.is_null());
    assert_eq!(pointer.addr() % STEP, 0, "the block is not aligned");
    pointer.cast()
}

fn assert_intact_and_apart(blocks: &[Block]) {
    assert!(blocks.iter().all(Block::is_intact), "a block lost its contents");
    let mut by_address: Vec<&Block> = blocks.iter().collect();
    by_address.sort_by_key(|block| block.pointer);
    for pair in by_address.windows(2) {
        // Even an empty block has an address of its own.
        let end = pair[0].pointer.addr() + pair[0].expected.len().max(1);
        assert!(end <= pair[1].pointer.addr(), "two blocks overlap");
    }
}

/// Runs `work` on a new region that is small enough to fill. A sanitizer guards both of its ends.
fn in_region_of(bytes: usize, work: impl FnOnce()) {
    let mut region = Box::new_uninit_slice(bytes / STEP);
    // SAFETY: no test nests scopes in this way, or lets a block of the region out of `work`.
    unsafe { scope_in(&mut region, work) }
}

fn in_threads_region<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: no test lets a block of the region out of `work`.
    unsafe { scope(work) }
}

#[test]
fn blocks_of_every_size_are_aligned_and_apart() {
    let allocate_all = || {
        let blocks: Vec<Block> = (0..600).map(|size| Block::new(size, size as u8)).collect();
        assert_intact_and_apart(&blocks);
    };
    in_threads_region(allocate_all);
    in_region_of(SMALL_REGION, allocate_all);
    allocate_all();
}

#[test]
fn zero_bytes_give_a_block_of_their_own() {
    let allocate_nothing = || {
        let mut shrunk = Block::new(100, 1);
        shrunk.resize(0, 0);
        let zeroed = [Block::zeroed(0, 8), Block::zeroed(8, 0), Block::zeroed(usize::MAX, 0)];
        let mut blocks = vec![shrunk, Block::new(0, 0), Block::new(0, 0)];
        blocks.extend(zeroed);
        assert_intact_and_apart(&blocks);
    };
    in_region_of(SMALL_REGION, allocate_nothing);
    allocate_nothing();
}

#[test]
fn null_can_be_reallocated_and_freed() {
    let use_null = || {
        for size in [0, 1, 100, TOO_LARGE_FOR_SMALL_REGION] {
            let mut block = Block { pointer: null_mut(), expected: Vec::new() };
            block.resize(size, 1);
            assert!(block.is_intact());
        }
        // SAFETY: null may be freed.
        unsafe { free(null_mut()) };
    };
    in_region_of(SMALL_REGION, use_null);
    use_null();
}

#[test]
fn a_full_region_spills_to_the_heap() {
    let largest = SMALL_REGION - STEP - WORD;
    in_region_of(SMALL_REGION, || assert!(!Block::new(largest + 1, 1).is_in_region()));
    in_region_of(SMALL_REGION, || {
        let filling = Block::new(largest, 1);
        assert!(filling.is_in_region());
        assert!(!Block::new(0, 0).is_in_region());
        assert!(filling.is_intact());
    });
}

#[test]
fn a_block_as_large_as_the_threads_region_goes_to_the_heap() {
    in_threads_region(|| {
        for size in [REGION_BYTES, REGION_BYTES + 1] {
            let block = Block::zeroed(1, size);
            assert!(!block.is_in_region() && block.is_intact());
        }
    });
}

#[test]
fn freed_blocks_are_reused_latest_first() {
    in_region_of(SMALL_REGION, || {
        let blocks = [Block::new(40, 1), Block::new(40, 2)];
        let [first, second] = [blocks[0].pointer, blocks[1].pointer];
        drop(blocks);

        let larger = Block::new(41, 3);
        assert!(larger.pointer != first && larger.pointer != second);
        let reused = [Block::new(40, 4), Block::new(25, 5)];
        assert_eq!([reused[0].pointer, reused[1].pointer], [second, first]);
    });
}

#[test]
fn a_freed_heap_block_is_not_kept_by_the_arena() {
    let from_before_the_scope = Block::new(40, 1);
    in_region_of(SMALL_REGION, || {
        drop(from_before_the_scope);
        drop(Block::new(TOO_LARGE_FOR_SMALL_REGION, 2));
        assert!(Block::new(40, 3).is_in_region());
    });
}

#[test]
fn calloc_zeroes_a_reused_block() {
    in_region_of(SMALL_REGION, || {
        let dirty = Block::new(40, 1).pointer;
        let clean = Block::zeroed(5, 8);
        assert_eq!(clean.pointer, dirty);
        assert!(clean.is_intact());
    });
    drop(Block::new(40, 1));
    assert!(Block::zeroed(5, 8).is_intact());
}

#[test]
fn realloc_keeps_the_contents_from_the_region_to_the_heap() {
    in_region_of(SMALL_REGION, || {
        let mut block = Block::new(10, 1);
        let first_place = block.pointer;
        block.resize(2 * STEP - WORD, 2);
        assert!(block.pointer == first_place && block.is_intact());

        block.resize(100, 3);
        assert!(block.pointer != first_place && block.is_in_region() && block.is_intact());

        for size in [TOO_LARGE_FOR_SMALL_REGION, 10 * TOO_LARGE_FOR_SMALL_REGION, 5] {
            block.resize(size, 4);
            assert!(!block.is_in_region() && block.is_intact());
        }
    });
}

#[test]
fn a_heap_block_outlives_scopes() {
    let mut block = Block::new(10, 1);
    in_region_of(SMALL_REGION, || block.resize(100, 2));
    block.resize(1000, 3);
    assert!(block.is_intact());
}

#[test]
fn each_scope_starts_the_region_afresh() {
    let first_place = in_threads_region(|| {
        let first = Block::new(40, 1);
        drop(Block::new(200, 2));
        first.pointer
    });
    assert!(!Block::new(40, 3).is_in_region());
    in_threads_region(|| {
        // A list that survived the reset would give the second block of the scope before.
        let block = Block::zeroed(1, 200);
        assert_eq!(block.pointer, first_place);
        assert!(block.is_intact());
    });
}

#[test]
fn a_panic_ends_the_scope() {
    let nested = panic::catch_unwind(|| in_threads_region(|| in_threads_region(|| ())));
    assert!(nested.is_err());
    assert!(!Block::new(40, 1).is_in_region());
    in_threads_region(|| assert!(Block::new(40, 1).is_in_region()));
}

#[test]
fn a_tree_is_forgotten_only_if_the_region_holds_every_block() {
    let holds_every_block = || ARENA.with(Arena::holds_every_block);
    in_region_of(SMALL_REGION, || {
        assert!(!holds_every_block(), "an untouched region means that another allocator is in use");
        let _small = Block::new(40, 1);
        assert!(holds_every_block());
        let _large = Block::new(TOO_LARGE_FOR_SMALL_REGION, 2);
        assert!(!holds_every_block());
    });
    assert!(!holds_every_block());
}

/// The sanitizer reports a leak if `discard` forgets this tree.
#[test]
fn parsing_works_when_the_allocator_is_not_installed() {
    in_threads_region(|| {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_go::LANGUAGE.into()).unwrap();
        let tree = parser.parse("package main\n", None).unwrap();
        assert!(!tree.root_node().has_error());
        discard(tree);
    });
}

#[test]
fn threads_do_not_share_a_region() {
    const THREADS: u8 = 4;
    let all_have_allocated = Barrier::new(THREADS.into());
    let allocate = |seed: u8| {
        in_threads_region(|| {
            let blocks: Vec<Block> = (0..300).map(|size| Block::new(size, seed)).collect();
            all_have_allocated.wait();
            assert_intact_and_apart(&blocks);
            assert!(blocks.iter().all(Block::is_in_region));
        })
    };
    thread::scope(|threads| {
        for seed in 0..THREADS {
            threads.spawn(move || allocate(seed));
        }
    });
}

/// The test runs itself again for each request, because a request that fails ends the process.
#[test]
fn a_request_that_cannot_be_met_aborts() {
    const REQUEST: &str = "SDL_TEST_IMPOSSIBLE_REQUEST";
    if let Ok(request) = env::var(REQUEST) {
        return in_region_of(SMALL_REGION, || make_impossible_request(&request));
    }
    let (_crate, module) = module_path!().split_once("::").unwrap();
    let this_test = format!("{module}::a_request_that_cannot_be_met_aborts");
    for request in ["malloc", "calloc", "realloc in the region", "realloc on the heap"] {
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child.args([&this_test, "--exact", "--nocapture"]).env(REQUEST, request).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains("memory allocation of"), "{request}: {stderr}");
    }
}

fn make_impossible_request(request: &str) {
    match request {
        "malloc" => malloc(usize::MAX),
        // The product wraps around to 2.
        "calloc" => calloc(usize::MAX / 2 + 2, 2),
        // SAFETY: the block is live, and is not used again.
        "realloc in the region" => unsafe { realloc(malloc(1), usize::MAX) },
        // SAFETY: the block is live, and is not used again.
        "realloc on the heap" => unsafe { realloc(malloc(TOO_LARGE_FOR_SMALL_REGION), usize::MAX) },
        _ => panic!("no request is called {request}"),
    };
}

/// One call of the allocator. `choice` picks one of the blocks that are live at the time.
#[derive(Debug, Clone)]
enum Operation {
    Malloc { size: usize },
    Calloc { count: usize, item_size: usize },
    Realloc { choice: usize, size: usize },
    Free { choice: usize },
}

/// Mostly small sizes, as in a parse, but also those around the last free list and those that spill.
fn sizes() -> impl Strategy<Value = usize> {
    let last_list = FREE_LISTS * STEP;
    prop_oneof![6 => 0..80usize, 2 => last_list - 2 * STEP..last_list + STEP, 1 => 0..TOO_LARGE_FOR_SMALL_REGION]
}

fn operations() -> impl Strategy<Value = Vec<Operation>> {
    let operation = prop_oneof![
        sizes().prop_map(|size| Operation::Malloc { size }),
        (0..12usize, 0..50usize).prop_map(|(count, item_size)| Operation::Calloc { count, item_size }),
        (any::<usize>(), sizes()).prop_map(|(choice, size)| Operation::Realloc { choice, size }),
        any::<usize>().prop_map(|choice| Operation::Free { choice }),
    ];
    prop::collection::vec(operation, 0..80)
}

fn apply_and_check(operations: &[Operation]) {
    let mut blocks: Vec<Block> = Vec::new();
    for (number, operation) in operations.iter().enumerate() {
        let seed = number as u8;
        let live = blocks.len();
        match *operation {
            Operation::Malloc { size } => blocks.push(Block::new(size, seed)),
            Operation::Calloc { count, item_size } => blocks.push(Block::zeroed(count, item_size)),
            Operation::Realloc { .. } | Operation::Free { .. } if live == 0 => {}
            Operation::Realloc { choice, size } => blocks[choice % live].resize(size, seed),
            Operation::Free { choice } => drop(blocks.swap_remove(choice % live)),
        }
        assert_intact_and_apart(&blocks);
    }
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_sequence_of_calls_behaves_like_plain_vectors(region_bytes in 0..2 * SMALL_REGION, calls in operations()) {
        in_region_of(region_bytes, || apply_and_check(&calls));
    }
}
