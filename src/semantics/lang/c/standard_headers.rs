//! Knows the headers that come with a compiler or an operating system.
//!
//! Invariant: a header that has to be installed by itself, such as `zlib.h`, is not listed.

/// The headers of the C++ library, which have no extension. Each header of C also has one, such as `cstdio`.
const CPP: &str = "algorithm any array atomic barrier bit bitset charconv chrono codecvt compare complex concepts \
    condition_variable contracts coroutine debugging deque exception execution expected filesystem flat_map flat_set \
    format forward_list fstream functional future generator hazard_pointer hive initializer_list inplace_vector \
    iomanip ios iosfwd iostream istream iterator latch limits linalg list locale map mdspan memory memory_resource \
    meta mutex new numbers numeric optional ostream print queue random ranges ratio rcu regex scoped_allocator \
    semaphore set shared_mutex simd source_location span spanstream sstream stack stacktrace stdexcept stdfloat \
    stop_token streambuf string string_view strstream syncstream system_error text_encoding thread tuple type_traits \
    typeindex typeinfo unordered_map unordered_set utility valarray variant vector version";

// The headers in these lists are written with `.h`.
const C: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign \
    stdarg stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string tgmath threads time uchar \
    wchar wctype";
const POSIX: &str = "aio cpio devctl dirent dlfcn endian fcntl fmtmsg fnmatch ftw glob grp iconv langinfo libgen \
    libintl monetary mqueue ndbm netdb nl_types poll pthread pwd regex sched search semaphore spawn strings stropts \
    syslog tar termios ulimit unistd utime utmpx wordexp";
const UNIX: &str = "alloca ar argp byteswap crt_externs crypt elf err error execinfo features fstab fts getopt \
    ifaddrs kstat kvm libkern libperfstat libproc libutil link malloc malloc_np memory mntent obstack paths port \
    procfs procinfo pthread_np pty resolv shadow syscall sysexits ucontext util utmp values xlocale availability \
    availabilitymacros targetconditionals";
const COMPILERS: &str = "arm_acle arm_neon arm_sve altivec cpuid cxxabi intrin omp unwind varargs";
const WINDOWS: &str = "aclapi basetsd bcrypt commctrl commdlg conio crtdbg dbghelp direct dos excpt fileapi io \
    iphlpapi iptypes knownfolders lm mmsystem mstcpip mswsock ntsecapi ntstatus objbase ole2 oleauto process \
    processthreadsapi psapi rpc sal sddl sdkddkver share shellapi shlobj shlwapi strsafe synchapi tchar tlhelp32 \
    unknwn userenv versionhelpers winapifamily winbase wincrypt windef windows windowsx winerror winhttp wininet \
    winioctl winnls winnt winreg winsock winsock2 winsvc winternl winuser ws2ipdef ws2tcpip \
    errhandlingapi handleapi memoryapi stringapiset sysinfoapi winperf";

/// The folders all of whose headers are the platform's.
const FOLDERS: &str = "android arpa asm asm-generic bits corefoundation coreservices dispatch experimental ext \
    foundation gnu iokit libkern linux mach mach-o machine malloc net netinet netinet6 netpacket objc os rpc \
    sanitizer security sys tr1 uvm vm winrt wrl hurd zircon";

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// `header` is the path without its quotes or angle brackets.
pub fn is_standard(header: &str) -> bool {
    // The file systems of Windows and macOS ignore case, and code for them does too.
    let lower = header.to_ascii_lowercase();
    if let Some((folder, _)) = lower.split_once('/') {
        return lists(FOLDERS, folder);
    }
    let Some(stem) = lower.strip_suffix(".h") else {
        return lists(CPP, header) || header.strip_prefix('c').is_some_and(|stem| lists(C, stem));
    };
    stem.ends_with("intrin") || [C, POSIX, UNIX, COMPILERS, WINDOWS].iter().any(|list| lists(list, stem))
}
