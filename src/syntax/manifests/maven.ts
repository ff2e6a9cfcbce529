import { type Dependency, type Manifest, steering } from './manifest.ts';
import { childOf, readXml, type XmlElement } from './xml.ts';

const ARTIFACTS = new Set(['dependency', 'plugin', 'parent', 'extension', 'path', 'annotationProcessorPath']);
// These hold the project's own version.
const OWN_PROPERTIES = new Set(['revision', 'sha1', 'changelist']);

export function readPom(text: string): Manifest {
  const elements = readXml(text);
  const [project] = elements;
  const inherited = (name: string): string => field(project, name) || field(childOf(project, 'parent'), name);
  const variables = new Map<string, string>();
  for (const { name, text: value, parent } of elements) {
    if (parent?.name !== 'properties' || OWN_PROPERTIES.has(name)) continue;
    // Each profile may give a property another value, and any of them may be the one in force.
    variables.set(name, [variables.get(name), value.trim()].filter(Boolean).join(' or '));
  }
  const dependencies = elements.flatMap((element) => {
    if (/^(repository|pluginRepository)$/.test(element.name) && element.parent?.name !== 'distributionManagement')
      return steering(`source ${field(element, 'url')}`);
    return ARTIFACTS.has(element.name) && field(element, 'artifactId') ? readArtifact(element) : [];
  });
  const module = { name: `${inherited('groupId')}:${field(project, 'artifactId')}`, version: inherited('version') };
  return { dependencies, variables, module };
}

function field(element: XmlElement | undefined, name: string): string {
  return childOf(element, name)?.text.trim() ?? '';
}

function readArtifact(element: XmlElement): Dependency {
  const group = field(element, 'groupId') || 'org.apache.maven.plugins';
  const owner = element.parent?.parent?.name ?? '';
  const isShipped =
    element.name === 'dependency' &&
    /^(project|profile)$/.test(owner) &&
    !/test|provided/.test(field(element, 'scope'));
  const reach = field(element, 'optional') === 'true' ? 'optional' : 'runtime';
  return {
    name: `${group}:${field(element, 'artifactId')}`,
    version: field(element, 'version'),
    section: owner,
    reach: isShipped ? reach : 'development',
  };
}
