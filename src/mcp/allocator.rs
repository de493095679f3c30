//! Keeps a server small. The allocator's defaults suit a build, which ends; a server mostly waits.

use std::time::Duration;

/// A call that takes longer has scanned tables.
const LARGE_CALL: Duration = Duration::from_millis(20);
const SMALLEST_RETURNED_KIB: std::ffi::c_long = 64;

/// A huge page stays in memory whole while any of it is used.
pub fn prefer_small_pages() {
    // Where the system has huge pages, the allocator would return nothing smaller than one.
    // SAFETY: the server has not started, so no other thread is allocating.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_arena_purge_min_size, SMALLEST_RETURNED_KIB) };
    // SAFETY: it sets a flag of this process, and takes no pointer.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_THP_DISABLE, 1usize, 0usize, 0usize, 0usize)
    };
}

/// Returns what a large call freed to the system.
pub fn after_call(took: Duration) {
    // SAFETY: any thread may call it at any time.
    let collect = || unsafe { libmimalloc_sys::mi_collect(true) };
    if took > LARGE_CALL {
        collect();
        rayon::spawn_broadcast(move |_| collect());
    }
}
