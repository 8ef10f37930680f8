/* Comes before every file that uses ecphor on bare metal. It makes xtensor's errors abort without
 * building a message, which would need streams and a heap. The file's own NDEBUG is kept. */
#pragma once
#pragma GCC system_header

#ifdef __cplusplus
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define NDEBUG

#include <cstdlib>
#include <xtl/xtl_config.hpp>
#if __has_include(<xtensor/core/xtensor_config.hpp>) /* 0.26 and later */
#include <xtensor/core/xtensor_config.hpp>
#else
#include <xtensor/xtensor_config.hpp>
#endif

#undef XTL_THROW
#undef XTENSOR_THROW
#define XTL_THROW(exception, message) std::abort();
#define XTENSOR_THROW(exception, message) std::abort();

#if __has_include(<xtensor/utils/xexception.hpp>)
#include <xtensor/utils/xexception.hpp>
#else
#include <xtensor/xexception.hpp>
#endif

#pragma pop_macro("NDEBUG")
#endif
