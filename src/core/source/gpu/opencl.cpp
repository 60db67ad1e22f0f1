#include "core/source/gpu/opencl.h"

#include <string>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <unistd.h>
#endif

namespace cartreg::gpu::cl {
namespace {

// The library is never closed, since drivers keep threads of their own.
#ifdef _WIN32

void* open_library() {
  return LoadLibraryExA("OpenCL.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
}
void* find(void* library, const char* name) {
  return reinterpret_cast<void*>(
      GetProcAddress(static_cast<HMODULE>(library), name));
}

#else

#ifdef __APPLE__
constexpr char kLibrary[] =
    "/System/Library/Frameworks/OpenCL.framework/OpenCL";
#else
constexpr char kLibrary[] = "libOpenCL.so.1";
#endif

const pid_t first_process = getpid();

void* open_library() { return dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL); }
void* find(void* library, const char* name) { return dlsym(library, name); }

#endif

Api read_api(void* library) {
  const auto bind = [=](auto& call, const char* name) {
    void* address = find(library, name);
    if (address == nullptr) {
      throw Failure("The OpenCL library lacks " + std::string(name) +
                    ", so it is older than version 1.2. Update the driver.");
    }
    call = reinterpret_cast<std::decay_t<decltype(call)>>(address);
  };
  Api calls{};
#define CARTREG_BIND(name) bind(calls.name, "cl" #name)
  CARTREG_BIND(GetPlatformIDs);
  CARTREG_BIND(GetDeviceIDs);
  CARTREG_BIND(GetDeviceInfo);
  CARTREG_BIND(CreateContext);
  CARTREG_BIND(CreateCommandQueue);
  CARTREG_BIND(CreateProgramWithSource);
  CARTREG_BIND(BuildProgram);
  CARTREG_BIND(GetProgramBuildInfo);
  CARTREG_BIND(CreateKernel);
  CARTREG_BIND(GetKernelWorkGroupInfo);
  CARTREG_BIND(SetKernelArg);
  CARTREG_BIND(CreateBuffer);
  CARTREG_BIND(EnqueueWriteBuffer);
  CARTREG_BIND(EnqueueReadBuffer);
  CARTREG_BIND(EnqueueFillBuffer);
  CARTREG_BIND(EnqueueNDRangeKernel);
  CARTREG_BIND(Finish);
  CARTREG_BIND(ReleaseMemObject);
  CARTREG_BIND(ReleaseKernel);
  CARTREG_BIND(ReleaseProgram);
  CARTREG_BIND(ReleaseCommandQueue);
  CARTREG_BIND(ReleaseContext);
#undef CARTREG_BIND
  return calls;
}

}  // namespace

bool is_forked() {
#ifdef _WIN32
  return false;
#else
  return getpid() != first_process;
#endif
}

const Api* api() {
  if (is_forked()) {
    throw Failure(
        "OpenCL cannot be used in a forked process, such as those of "
        "`parallel::mclapply()`. Fit in the main process, or in workers from "
        "`parallel::makeCluster()`.");
  }
  static void* const library = open_library();
  if (library == nullptr) return nullptr;
  static const Api calls = read_api(library);
  return &calls;
}

}  // namespace cartreg::gpu::cl
