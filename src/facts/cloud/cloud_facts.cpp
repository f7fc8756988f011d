#include "facts/cloud/cloud_facts.h"

#include "facts/cloud/metadata_service.h"
#include "facts/core/resolvers.h"
#include "support/error.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::facts {
namespace {

constexpr Cloud kClouds[] = {{"aws", "ec2_metadata", "EC2", "kvm xen* aws", read_ec2_metadata},
                             {"gce", "gce", "GCE", "gce", read_gce_metadata},
                             {"azure", "az_metadata", "az_metadata", "hyperv", read_azure_metadata}};
constexpr std::string_view kCloudFactNames[] = {"az_metadata", "cloud", "ec2_metadata", "ec2_userdata", "gce"};

/// Azure differs from any other Hyper-V only by this asset tag.
constexpr std::string_view kAzureAssetTag = "7783-7084-3265-9085-8269-3286-77";

std::string_view provider_in_firmware(const Machine& machine) {
  std::string names;
  for (const std::string_view file : {"bios_vendor", "bios_version", "sys_vendor", "product_name"})
    names += ascii_lower(machine.firmware(file)) + "\n";
  // OpenStack has EC2's service.
  if (contains(names, "amazon") || contains(names, "openstack")) return "aws";
  if (contains(machine.firmware("bios_vendor"), "Google")) return "gce";
  return machine.firmware("chassis_asset_tag") == kAzureAssetTag ? "azure" : "";
}

const Cloud* cloud_of_platform(const Machine& machine) {
  // Facter asks Google's service even from a container.
  const bool google = contains(machine.firmware("bios_vendor"), "Google");
  Hash found;
  if (!google) resolve_virtual(machine, found);
  const std::string platform = found.get("virtual").string_or("gce");
  return find_where(kClouds, [&](const Cloud& cloud) { return lists_fact(cloud.platforms, platform); });
}

}  // namespace

std::span<const std::string_view> cloud_fact_names() { return kCloudFactNames; }

const Cloud* cloud_in_firmware(const Machine& machine) {
  const std::string_view provider = provider_in_firmware(machine);
  const Cloud* cloud = provider.empty() ? nullptr : cloud_of_platform(machine);
  return cloud != nullptr && cloud->provider == provider ? cloud : nullptr;
}

const Cloud* CloudFacts::cloud() {
  if (cloud_) return *cloud_;
  if (settings_ == nullptr) return nullptr;
  if (!settings_->given("cloud_facts")) return cloud_.emplace(cloud_in_firmware(machine_));
  return cloud_.emplace(settings_->boolean("cloud_facts") ? cloud_of_platform(machine_) : nullptr);
}

std::optional<Value> CloudFacts::find(std::string_view name) {
  if (!contains(kCloudFactNames, name) || cloud() == nullptr) return Value();
  if (name == "ec2_userdata" && cloud()->provider == "aws") return user_data();
  if (name == cloud()->fact) return metadata();
  if (name != "cloud") return Value();
  if (!metadata() || metadata()->is_undef()) return metadata();
  return Value::hash({{"provider", Value::string(cloud()->provider)}});
}

const std::optional<Value>& CloudFacts::metadata() {
  if (!std::exchange(asked_, true) && settings_->boolean("cloud_facts")) metadata_ = ask(cloud()->read);
  return metadata_;
}

std::optional<Value> CloudFacts::user_data() {
  if (settings_->given("cloud_user_data") && !settings_->boolean("cloud_user_data")) return Value();
  if (!metadata() || metadata()->is_undef()) return metadata();
  return settings_->boolean("cloud_user_data") ? ask(read_ec2_user_data) : std::nullopt;
}

std::optional<Value> CloudFacts::ask(Value (*read)(const Settings&)) {
  try {
    return read(*settings_);
  } catch (const Error& error) {
    const std::string message = fmt::format("cannot read the cloud's metadata service: {}", error.message());
    // Most virtual machines are in no cloud, and a site may turn the setting on for all.
    const bool expected = cloud_in_firmware(machine_) != nullptr || metadata_.has_value();
    log::write({.level = expected ? log::Level::Warning : log::Level::Debug, .message = message});
    return expected ? std::nullopt : std::optional(Value());
  }
}

}  // namespace bunraku::facts
