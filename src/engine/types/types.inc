// The implementation of each type in catalog/core_types.cpp that does any work.
// Whoever includes this defines the macro.
BUNRAKU_TYPE(kExecType, "exec")
BUNRAKU_TYPE(kFileType, "file")
BUNRAKU_TYPE(kFilebucketType, "filebucket")
BUNRAKU_TYPE(kGroupType, "group")
BUNRAKU_TYPE(kNotifyType, "notify")
BUNRAKU_TYPE(kPackageType, "package")
BUNRAKU_TYPE(kResourcesType, "resources")
BUNRAKU_TYPE(kScheduleType, "schedule")
BUNRAKU_TYPE(kServiceType, "service")
BUNRAKU_TYPE(kTidyType, "tidy")
BUNRAKU_TYPE(kUserType, "user")
