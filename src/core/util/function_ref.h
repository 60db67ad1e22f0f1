#pragma once

#include <utility>

namespace cartreg {

template <class Signature>
class FunctionRef;

// Borrows a lambda, so that the function that takes it need not be a template.
// Unlike std::function, it never allocates and is quick to compile.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Function>
  FunctionRef(const Function& function)
      : function_(&function), call_([](const void* borrowed, Args... args) {
          return (*static_cast<const Function*>(borrowed))(
              std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const {
    return call_(function_, std::forward<Args>(args)...);
  }

 private:
  const void* function_;
  Result (*call_)(const void*, Args...);
};

}  // namespace cartreg
