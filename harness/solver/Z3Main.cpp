// lanecheck-z3: answers each frame of SMT-LIB with what Z3 prints for it.

#include "harness/process/Frame.h"

#include <malloc.h>
#include <z3.h>

using namespace lanecheck;

int main() {
  // A context starts with megabytes of tables. Reusing their pages spares most of its cost.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  for (;;) {
    // A context for each script, so that neither an answer nor its resource count depends on
    // earlier scripts. It is made while the caller is busy with the last answer.
    Z3_global_param_reset_all();
    Z3_config config = Z3_mk_config();
    Z3_context context = Z3_mk_context(config);
    Z3_del_config(config);
    // Errors are then part of the output, as they are with the z3 program.
    Z3_set_error_handler(context, nullptr);

    std::optional<std::string> script = readFrame(parentSocket);
    if (!script || !writeFrame(parentSocket, Z3_eval_smtlib2_string(context, script->c_str())))
      return 0;
    Z3_del_context(context);
  }
}
