/* A library that catcher.c loads in the middle of a game. */
#include <windows.h>

__declspec(dllexport) int bonus;

__declspec(dllexport) __attribute__((noipa)) int worth(int a, int b, int c, int d, int e) {
  return a + b + c + d + e;
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void* reserved) {
  if (reason == DLL_PROCESS_ATTACH) bonus = worth(1, 2, 3, 4, 50);
  return TRUE;
}
