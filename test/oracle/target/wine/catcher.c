/* A Win32 game with a clock-seeded generator, keys and a mouse. catcher.py has the same rules.
 * Its argument chooses the main loop, or a misdeed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <windows.h>

enum { kFrameTime = 20, kLanes = 5 };

struct Game {
  int lane, prize, score;
  struct {
    int x, y;
  } aim, click; /* polled, and from a message */
  unsigned typed : 10, key_presses : 10, double_clicks : 6, right_clicks : 6;
  int menu;
} game;
struct {
  long long date, counter, local_year;
  unsigned milliseconds, uptime, random;
} clocks;
int earlier_runs, level, setting, frames;
char argument[16];
static HWND window;
static HANDLE frame_event;

static void read_clocks(void) {
  LARGE_INTEGER counter, frequency;
  SYSTEMTIME local;
  QueryPerformanceCounter(&counter);
  QueryPerformanceFrequency(&frequency);
  GetLocalTime(&local);
  clocks.date = time(NULL);
  clocks.local_year = local.wYear;
  clocks.counter = counter.QuadPart / (frequency.QuadPart / 1000);
  clocks.milliseconds = timeGetTime();
  clocks.uptime = GetTickCount();
}

static int is_down(int key) { return GetAsyncKeyState(key) < 0; }

__attribute__((noipa)) void update(void) {
  game.lane = (game.lane + kLanes + is_down(VK_RIGHT) - is_down(VK_LEFT)) % kLanes;
  if (game.lane == game.prize) {
    ++game.score;
    game.prize = rand() % kLanes;
  }
  POINT cursor;
  if (is_down(VK_LBUTTON) && GetCursorPos(&cursor) && ScreenToClient(window, &cursor)) {
    game.aim.x = cursor.x;
    game.aim.y = cursor.y;
  }
  if (is_down('L')) LoadLibraryA("Bonus.dll");
  read_clocks();
  ++frames;
}

static LRESULT CALLBACK on_message(HWND own, UINT kind, WPARAM first, LPARAM second) {
  if (kind == WM_CHAR) game.typed = (game.typed * 31 + first) % 1000;
  if (kind == WM_KEYDOWN) ++game.key_presses;
  if (kind == WM_KEYDOWN && first == VK_ESCAPE) ExitProcess(3);
  if (kind == WM_KEYDOWN && first == VK_F9) *(volatile int*)(size_t)level = 0;
  if (kind == WM_LBUTTONDOWN || kind == WM_LBUTTONDBLCLK) {
    game.click.x = LOWORD(second);
    game.click.y = HIWORD(second);
  }
  if (kind == WM_LBUTTONDBLCLK) ++game.double_clicks;
  if (kind == WM_RBUTTONDOWN || kind == WM_RBUTTONDBLCLK) ++game.right_clicks;
  if (kind == WM_COMMAND) game.menu = LOWORD(first);
  if (kind == WM_TIMER) update();
  return DefWindowProcA(own, kind, first, second);
}

/* Leaves a mark in each place where a game keeps scores, and counts those that were there. */
static void count_runs(void) {
  HKEY key;
  DWORD made, size = sizeof setting;
  earlier_runs = GetProfileIntA("catcher", "ran", 0) + (GlobalFindAtomA("catcher") != 0);
  WriteProfileStringA("catcher", "ran", "1");
  GlobalAddAtomA("catcher");
  const char* const files[] = {"scores", "C:\\windows\\system32\\scores",
                               "C:\\users\\player\\Documents\\scores"};
  for (int at = 0; at < 3; ++at) {
    FILE* file = fopen(files[at], "a");
    earlier_runs += file == NULL || fseek(file, 0, SEEK_END) != 0 || ftell(file) != 0;
    if (file != NULL) fputs("ran", file), fclose(file);
  }
  RegCreateKeyExA(HKEY_CURRENT_USER, "Software\\Ran", 0, NULL, 0, KEY_READ, NULL, &key, &made);
  earlier_runs += made != REG_CREATED_NEW_KEY;
  RegGetValueA(HKEY_LOCAL_MACHINE, "Software\\Catch\xE9r", "a \"b\"", RRF_RT_ANY, NULL, &setting,
               &size);
  FILE* data = fopen("DATA\\LEVEL.TXT", "r");
  if (data != NULL && fscanf(data, "%d", &level) != 1) level = -1;
}

static int is(const char* name) { return strcmp(argument, name) == 0; }

static void wait_for_frame(DWORD due) {
  LARGE_INTEGER now, frequency;
  QueryPerformanceFrequency(&frequency);
  if (is("sleep")) Sleep(due - timeGetTime());
  if (is("event")) WaitForSingleObject(frame_event, INFINITE);
  while (is("wait") && (int)(due - GetTickCount()) > 0) {
    MsgWaitForMultipleObjects(0, NULL, FALSE, due - GetTickCount(), 0);
  }
  while (is("spin") && QueryPerformanceCounter(&now) &&
         (int)(due - (DWORD)(now.QuadPart / (frequency.QuadPart / 1000))) > 0) {
  }
}

int main(int argc, char** argv) {
  snprintf(argument, sizeof argument, "%s", argc > 1 ? argv[1] : "sleep");
  if (is("shy") && IsDebuggerPresent()) return 9;
  read_clocks();
  srand((unsigned)clocks.date + 3 * clocks.uptime);
  game.prize = rand() % kLanes;
  BOOLEAN(WINAPI * fill)
  (void*, ULONG) = (void*)GetProcAddress(GetModuleHandleA("advapi32"), "SystemFunction036");
  fill(&clocks.random, sizeof clocks.random);
  count_runs();

  const WNDCLASSA kind = {
      .style = CS_DBLCLKS, .lpfnWndProc = on_message, .lpszClassName = "catcher"};
  RegisterClassA(&kind);
  window = CreateWindowA("catcher", "Catcher", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 40, 30, 320, 240,
                         NULL, NULL, NULL, NULL);
  frame_event = CreateEventA(NULL, FALSE, FALSE, NULL);
  if (is("timer")) SetTimer(window, 1, kFrameTime, NULL);
  if (is("event")) {
    timeSetEvent(kFrameTime, 0, (LPTIMECALLBACK)frame_event, 0,
                 TIME_PERIODIC | TIME_CALLBACK_EVENT_SET);
  }
  for (DWORD due = timeGetTime() + kFrameTime;; due += kFrameTime) {
    MSG message;
    while (is("timer") ? GetMessageA(&message, NULL, 0, 0)
                       : PeekMessageA(&message, NULL, 0, 0, PM_REMOVE)) {
      TranslateMessage(&message);
      DispatchMessageA(&message);
    }
    wait_for_frame(due);
    update();
  }
}
