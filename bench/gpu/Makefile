# Builds the benchmark from the core alone: no R, Rcpp or OpenCL headers. It
# leaves out linear leaves and the metrics, the only users of Armadillo.
CORE = ../../src/core
BUILD = build
CXXFLAGS = -O2

SOURCES = $(wildcard $(patsubst %,$(CORE)/%/*.cpp,data fit gpu loss optimal search tree util))
LEFT_OUT = $(CORE)/fit/metrics.cpp $(CORE)/loss/criterion.cpp
OBJECTS = $(patsubst $(CORE)/%.cpp,$(BUILD)/%.o,$(filter-out $(LEFT_OUT),$(SOURCES)))
COMPILE = mkdir -p $(@D) && $(CXX) -std=c++17 -pthread -I../../src -MMD $(CXXFLAGS) -c $< -o $@

$(BUILD)/gpu-bench: $(BUILD)/main.o $(OBJECTS)
	$(CXX) -pthread $(CXXFLAGS) $^ -ldl -o $@

$(BUILD)/main.o: main.cpp
	$(COMPILE)

$(BUILD)/%.o: $(CORE)/%.cpp
	$(COMPILE)

-include $(OBJECTS:.o=.d) $(BUILD)/main.d
