#pragma once

/// The names of the errors that code branches on. Both the thrower and the tester use the constant, so that a typo does
/// not compile. Any other name is a literal where it is thrown.
///
///     throw Error(errors::kRunLocked, "another run holds {}", path);
///     if (error.name() != errors::kRunLocked) throw;
///
/// `check --json` publishes the name of whatever stops a compile, so such a name keeps its spelling.
namespace bunraku::errors {

inline constexpr const char* kArchiveInvalid = "archive-invalid";
inline constexpr const char* kBadArguments = "bad-arguments";
inline constexpr const char* kBucketLacksFile = "bucket-lacks-file";
inline constexpr const char* kCaDuplicate = "ca-duplicate";
inline constexpr const char* kCaNotFound = "ca-not-found";
inline constexpr const char* kCaRefused = "ca-refused";
inline constexpr const char* kCaRequestInvalid = "ca-request-invalid";
inline constexpr const char* kCatalogTextNotUtf8 = "catalog-text-not-utf8";
inline constexpr const char* kCertificateRevoked = "certificate-revoked";
inline constexpr const char* kCodeEdited = "code-edited";
inline constexpr const char* kDeferredUnresolved = "deferred-unresolved";
inline constexpr const char* kDependencyChoice = "dependency-choice";
inline constexpr const char* kDeployFailed = "deploy-failed";
inline constexpr const char* kEnrolmentGaveUp = "enrolment-gave-up";
inline constexpr const char* kEnvironmentNotFound = "environment-not-found";
inline constexpr const char* kHieraMergeMismatch = "hiera-merge-mismatch";
inline constexpr const char* kHieraNotFound = "hiera-not-found";
inline constexpr const char* kHttpFailed = "http-failed";
inline constexpr const char* kHttpTimeout = "http-timeout";
inline constexpr const char* kHttpTls = "http-tls";
inline constexpr const char* kInventoryConfig = "inventory-config";
inline constexpr const char* kInventoryMissingReference = "inventory-missing-reference";
inline constexpr const char* kInventoryNoFacts = "inventory-no-facts";
inline constexpr const char* kInventoryNoDirectory = "inventory-no-folder";
inline constexpr const char* kInventoryTooLarge = "inventory-too-large";
inline constexpr const char* kLinkNotServed = "link-not-served";
inline constexpr const char* kNameNotServed = "name-not-served";
inline constexpr const char* kNodeDisabled = "node-disabled";
inline constexpr const char* kNodeNotFound = "node-not-found";
inline constexpr const char* kNotInCatalog = "not-in-catalog";
inline constexpr const char* kOutputTooLarge = "output-too-large";
inline constexpr const char* kRegexInvalid = "regex-invalid";
inline constexpr const char* kRegexTooSlow = "regex-too-slow";
inline constexpr const char* kReportMalformed = "report-malformed";
inline constexpr const char* kRubyArgument = "ruby-argument";
inline constexpr const char* kRubyMissing = "ruby-missing";
inline constexpr const char* kRunLocked = "run-locked";
inline constexpr const char* kStoreBusy = "store-busy";
inline constexpr const char* kStoreUnavailable = "store-unavailable";
inline constexpr const char* kSystemCallFailed = "system-call-failed";
inline constexpr const char* kTimedOut = "timed-out";
inline constexpr const char* kTreeReplaced = "tree-replaced";
inline constexpr const char* kTypeMismatch = "type-mismatch";
inline constexpr const char* kUnknownFunction = "unknown-function";
inline constexpr const char* kUnreachable = "unreachable";
inline constexpr const char* kUsage = "usage";

/// What the names of a whole family start with.
inline constexpr const char* kHttpPrefix = "http-";
inline constexpr const char* kQueryPrefix = "query-";
inline constexpr const char* kStorePrefix = "store-";

}  // namespace bunraku::errors
