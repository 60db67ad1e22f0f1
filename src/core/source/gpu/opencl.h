// The part of OpenCL 1.2 that we use. It is declared here and found at run
// time, so that building needs no headers and only a fit needs a driver.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace cartreg::gpu {

// Any trouble with a driver or a device, in words for the user.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace cl {

using Handle = void*;
using Status = std::int32_t;
using Uint = std::uint32_t;
using Bits = std::uint64_t;
using Size = std::size_t;

inline constexpr Status kSuccess = 0;
inline constexpr Status kAllocationFailure = -4;
inline constexpr Status kOutOfResources = -5;
inline constexpr Status kOutOfHostMemory = -6;
inline constexpr Status kInvalidBufferSize = -61;

inline constexpr Bits kTypeCpu = 2;
inline constexpr Bits kTypeGpu = 4;
inline constexpr Bits kTypeAccelerator = 8;
inline constexpr Bits kTypeAll = 0xFFFFFFFF;
inline constexpr Bits kReadWrite = 1;

inline constexpr Uint kDeviceType = 0x1000;
inline constexpr Uint kDeviceGlobalMemory = 0x101F;
inline constexpr Uint kDeviceLocalMemory = 0x1023;
inline constexpr Uint kDeviceName = 0x102B;
inline constexpr Uint kDeviceVersion = 0x102F;
inline constexpr Uint kProgramBuildLog = 0x1183;
inline constexpr Uint kKernelWorkGroupSize = 0x11B0;

#ifdef _WIN32
#define CARTREG_CL __stdcall
#else
#define CARTREG_CL
#endif

template <class Result, class... Arguments>
using Call = Result(CARTREG_CL*)(Arguments...);
using Release = Call<Status, Handle>;

// Each is OpenCL's function of that name. Callbacks and events are always null.
struct Api {
  Call<Status, Uint, Handle*, Uint*> GetPlatformIDs;
  Call<Status, Handle, Bits, Uint, Handle*, Uint*> GetDeviceIDs;
  Call<Status, Handle, Uint, Size, void*, Size*> GetDeviceInfo;
  Call<Handle, const std::intptr_t*, Uint, const Handle*, void*, void*, Status*>
      CreateContext;
  Call<Handle, Handle, Handle, Bits, Status*> CreateCommandQueue;
  Call<Handle, Handle, Uint, const char**, const Size*, Status*>
      CreateProgramWithSource;
  Call<Status, Handle, Uint, const Handle*, const char*, void*, void*>
      BuildProgram;
  Call<Status, Handle, Handle, Uint, Size, void*, Size*> GetProgramBuildInfo;
  Call<Handle, Handle, const char*, Status*> CreateKernel;
  Call<Status, Handle, Handle, Uint, Size, void*, Size*> GetKernelWorkGroupInfo;
  Call<Status, Handle, Uint, Size, const void*> SetKernelArg;
  Call<Handle, Handle, Bits, Size, void*, Status*> CreateBuffer;
  Call<Status, Handle, Handle, Uint, Size, Size, const void*, Uint, void*,
       void*>
      EnqueueWriteBuffer;
  Call<Status, Handle, Handle, Uint, Size, Size, void*, Uint, void*, void*>
      EnqueueReadBuffer;
  Call<Status, Handle, Handle, const void*, Size, Size, Size, Uint, void*,
       void*>
      EnqueueFillBuffer;
  Call<Status, Handle, Handle, Uint, const Size*, const Size*, const Size*,
       Uint, void*, void*>
      EnqueueNDRangeKernel;
  Call<Status, Handle> Finish;
  Release ReleaseMemObject;
  Release ReleaseKernel;
  Release ReleaseProgram;
  Release ReleaseCommandQueue;
  Release ReleaseContext;
};

// Whether this process is a fork of the one that loaded the library. A driver's
// threads do not survive a fork, and a call to it would wait for ever.
bool is_forked();

// Null if the system has no OpenCL library. Throws in a forked process.
const Api* api();

}  // namespace cl
}  // namespace cartreg::gpu
