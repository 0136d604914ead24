"""The virtual clock, on programs that would take hours on the real one."""

import pytest

from oracle.target.programs import X86, build, write_profile

HEADERS = "#define _GNU_SOURCE\n" + "".join(f"#include <{name}.h>\n" for name in (
    "fcntl poll pthread semaphore signal stdio stdlib sys/auxv sys/epoll sys/random sys/select "
    "sys/time time unistd").split())
PRELUDE = HEADERS + r"""
__attribute__((noipa)) void tick(void) {}
static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}
static struct timespec after(int clock, int milliseconds) {
  struct timespec time;
  clock_gettime(clock, &time);
  const long long end = time.tv_nsec + milliseconds * 1000000LL;
  return (struct timespec){time.tv_sec + end / 1000000000, end % 1000000000};
}
"""
# Each takes 200 ms.
WAITS = {
    "usleep": "usleep(200000)",
    "nanosleep": "nanosleep(&(struct timespec){0, 200000000}, 0)",
    "absolute": "end = after(CLOCK_REALTIME, 200); clock_nanosleep(0, TIMER_ABSTIME, &end, 0)",
    "poll": "poll(&(struct pollfd){ends[0], POLLIN}, 1, 200)",
    "select": "FD_SET(ends[0], &set); select(64, &set, 0, 0, &(struct timeval){0, 200000})",
    "epoll": "epoll_wait(poller, &event, 1, 200)",
    "semaphore": "end = after(CLOCK_REALTIME, 200); sem_timedwait(&semaphore, &end)",
    "condition": "end = after(CLOCK_REALTIME, 200); pthread_cond_timedwait(&wake, &lock, &end)",
    "busy": "for (long long until = now() + 200; now() < until;) {}",
}
CHANCE = HEADERS + r"""
long long date, id, asked, device, stream, given, stack, heap, bells;
static void ring(int number) { bells += number == SIGUSR1; }
__attribute__((noipa)) void tick(void) {}
int main(void) {
  date = time(0);
  id = getpid();
  getrandom(&asked, 8, 0);
  read(open("/dev/urandom", O_RDONLY), &device, 8);
  fread(&stream, 8, 1, fopen("/dev/urandom", "r"));
  given = *(long long*)getauxval(AT_RANDOM);
  stack = (long)__builtin_frame_address(0);
  heap = (long)malloc(1);
  signal(SIGUSR1, ring);
  kill(getpid(), SIGUSR1);
  for (;;) tick();
}
"""


@pytest.fixture
def scheme():
    return "native"


def timed(program, scheme, *names):
    values = {name: {"c": name} for name in names}
    return write_profile(program, scheme, clock="virtual", values=values)


@pytest.mark.parametrize("scheme, flags", [
    ("native", []), ("native", X86), ("gdb", []),
    ("native", [*X86, "-D_TIME_BITS=64", "-D_FILE_OFFSET_BITS=64"]),
], ids=["64-bit", "32-bit", "gdb", "32-bit with 64-bit time"])
def test_every_wait_passes_at_once_and_moves_the_clock(play, tmp_path, scheme, flags):
    steps = "".join(f"began = now(); {code}; took[{at}] = now() - began;"
                    for at, code in enumerate(WAITS.values()))
    source = PRELUDE + f"""int took[{len(WAITS)}], days;
        int main(void) {{
          int ends[2], poller = epoll_create1(0);
          pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
          pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
          struct epoll_event event;
          struct timespec end;
          sem_t semaphore;
          fd_set set;
          FD_ZERO(&set);
          pipe(ends);
          sem_init(&semaphore, 0, 0);
          pthread_mutex_lock(&lock);
          for (long long began, first = time(0);; tick()) {{
            {steps}
            sleep(86400);
            days = (time(0) - first) / 86400;
          }}
        }}"""
    program = build(tmp_path / "game", source, flags=["-O2", "-g", "-D_FORTIFY_SOURCE=2", *flags])
    last = play(timed(program, scheme, "took", "days"), [("wait", {"ticks": 30})])[-1]["values"]
    assert last["days"] == 31
    assert {name: took in (200, 201) for name, took in zip(WAITS, last["took"])} == dict.fromkeys(
        WAITS, True)


@pytest.mark.parametrize("flags", [[], X86], ids=["64-bit", "32-bit"])
def test_chance_depends_on_the_seed_alone(play, tmp_path, flags):
    seeded, fixed = ["date", "id", "asked", "device", "stream", "given"], ["stack", "heap", "bells"]
    program = build(tmp_path / "game", CHANCE, flags=["-g", *flags])
    profile = timed(program, "native", *seeded, *fixed)
    first, again, other = (
        play(profile, [("wait", {})], "--seed", seed)[0]["values"] for seed in (5, 5, 6))
    assert first == again
    assert [name for name in seeded + fixed if first[name] != other[name]] == seeded
    assert first["bells"] == 1


@pytest.mark.parametrize("main", [
    "pthread_create(&thread, 0, count, 0); play(0);",
    "pthread_create(&thread, 0, count, 0); pthread_create(&thread, 0, play, 0);"
    "pthread_join(thread, 0);",
], ids=["on the main thread", "on another"])
def test_a_timer_thread_keeps_step_with_the_game(play, tmp_path, main):
    source = PRELUDE + r"""volatile int beats;
        void* count(void* unused) { for (;; ++beats) sleep(7); }
        void* play(void* unused) { for (usleep(500000);; sleep(60)) tick(); }
        int main(void) { pthread_t thread; """ + main + "}"
    replies = play(timed(build(tmp_path / "game", source), "native", "beats"), [("wait", {})] * 20)
    assert [reply["values"]["beats"] for reply in replies] == [60 * n // 7 for n in range(21)]


def test_a_long_wait_for_another_process_is_real(play, tmp_path):
    source = PRELUDE + r"""int answered;
        int main(void) {
          FILE* child = popen("sleep 0.3; echo", "r");
          answered = poll(&(struct pollfd){fileno(child), POLLIN}, 1, 25000);
          for (;;) tick();
        }"""
    profile = timed(build(tmp_path / "game", source), "native", "answered")
    assert play(profile, [("wait", {})])[0]["values"]["answered"] == 1


def test_a_clock_that_cannot_be_loaded_is_an_error(play, tmp_path):
    program = build(tmp_path / "game", CHANCE)
    keys = {"clock": "virtual", "values": {"id": {"c": "id"}}}
    cleared = write_profile(program, start=["env", "-i", "${program}"], **keys)
    assert "must pass LD_PRELOAD on" in play(cleared, [("wait", {})], code=2)
    static = write_profile(build(program, CHANCE, flags=["-g", "-static"]), **keys)
    assert "statically linked" in play(static, [("wait", {})], code=2)
